import { useRef, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { QueryRow } from '#client';
import { useKeptPlace } from '../../navigation/use-kept-place.js';
import { CellValue } from '../../ui/cell-value.js';
import { cellLink } from './cell-link.js';

interface Props {
  columns: readonly string[];
  rows: readonly QueryRow[];
  time: string | undefined;
}

export function ResultTable({ columns, rows, time }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  useKeptPlace('Rows', scroller);
  const cellOf = (row: QueryRow, column: string): ReactNode => {
    const [cell, href] = [row[column] ?? null, cellLink(row, column, time)];
    if (!href) return <CellValue cell={cell} />;
    return (
      <Link className="link" href={href}>
        <code className="wrap">{String(cell)}</code>
      </Link>
    );
  };
  return (
    <div ref={scroller} className="scroll result-table" role="group" aria-label="Rows" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index} data-row tabIndex={-1}>
              {columns.map((column) => (
                <td key={column}>
                  <div>{cellOf(row, column)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
