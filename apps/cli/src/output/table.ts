import { plain } from './terminal.js';

export type Columns<Row> = Readonly<Record<string, (row: Row) => string | number | undefined | false>>;

/** One long cell must not push every other row off the screen. */
export const MAX_PADDED_WIDTH = 70;

/** Aligned columns under their headings, or `empty` when there are no rows. Columns with no content are left out. */
export function table<Row>(rows: readonly Row[], empty: string, columns: Columns<Row>): string[] {
  if (rows.length === 0) return [empty];
  const filled = Object.entries(columns)
    .map(([heading, read]) => [heading, ...rows.map((row) => cellText(read(row)))])
    .filter((cells) => cells.slice(1).some((cell) => cell !== ''));
  const widths = filled.map((cells) =>
    cells.reduce((width, cell) => Math.max(width, Math.min(cell.length, MAX_PADDED_WIDTH)), 0),
  );
  return Array.from({ length: rows.length + 1 }, (_line, at) =>
    filled
      .map((cells, column) => (cells[at] ?? '').padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

function cellText(value: string | number | undefined | false): string {
  return value === undefined || value === false ? '' : plain(String(value));
}
