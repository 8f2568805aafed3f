import type { ReactNode } from 'react';
import { useView } from '../navigation/use-view.js';

interface Props {
  /** The parameter of the URL that it edits. */
  name: string;
  label: string;
  /** The text for no choice. */
  none: string;
  options: readonly string[];
  textOf?: (option: string) => string;
}

export function FilterSelect({ name, label, none, options, textOf = String }: Props): ReactNode {
  const { text, replace } = useView();
  const value = text(name) ?? '';
  return (
    <select aria-label={label} value={value} onChange={(event) => replace({ [name]: event.target.value })}>
      <option value="">{none}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {textOf(option)}
        </option>
      ))}
    </select>
  );
}
