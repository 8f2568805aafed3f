import type { ReactNode } from 'react';
import type { Parameters } from '../navigation/links.js';
import { useView } from '../navigation/use-view.js';

interface Props {
  /** The parameter of the URL that it edits. */
  name: string;
  label: string;
  /** The text for no choice. */
  none: string;
  options: readonly string[];
  textOf?: (option: string) => string;
  /** Other parameters, which a choice sets too. */
  along?: Parameters;
}

export function FilterSelect({ name, label, none, options, textOf = String, along }: Props): ReactNode {
  const { text, replace } = useView();
  const value = text(name) ?? '';
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => replace({ ...along, [name]: event.target.value })}
    >
      <option value="">{none}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {textOf(option)}
        </option>
      ))}
    </select>
  );
}
