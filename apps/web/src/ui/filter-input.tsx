import type { ComponentProps, ReactNode } from 'react';
import type { Parameters } from '../navigation/links.js';
import { useView } from '../navigation/use-view.js';
import { useDraft } from './use-draft.js';

interface Props extends ComponentProps<'input'> {
  /** The parameter of the URL that it edits. */
  name: string;
  label: string;
  /** Other parameters, which an edit sets too. */
  along?: Parameters;
}

export function FilterInput({ name, label, along, ...input }: Props): ReactNode {
  const { text, replace } = useView();
  const [value, setValue] = useDraft(text(name) ?? '', (typed) => replace({ ...along, [name]: typed }));
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      spellCheck={false}
      value={value}
      onChange={(event) => setValue(event.target.value)}
      {...input}
    />
  );
}
