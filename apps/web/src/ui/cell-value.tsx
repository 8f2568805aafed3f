import { useState, type ReactNode } from 'react';
import type { QueryCell } from '#client';

const SHOWN_CHARACTERS = 160;

/** A cell of a query's result, always as text. */
export function CellValue({ cell }: { cell: QueryCell }): ReactNode {
  const [whole, setWhole] = useState(false);
  if (cell === null) return <code className="null">NULL</code>;
  const text = String(cell);
  if (text.length <= SHOWN_CHARACTERS) return <code className="wrap">{text}</code>;
  return (
    <>
      <code className="wrap">{whole ? text : `${text.slice(0, SHOWN_CHARACTERS)}…`}</code>{' '}
      <button type="button" className="button small" onClick={() => setWhole(!whole)}>
        {whole ? 'Show less' : `Show all ${text.length.toLocaleString('en')} characters`}
      </button>
    </>
  );
}
