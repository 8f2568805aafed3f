import { once } from 'node:events';
import { csvLines, type QueryRow, type QueryRows } from '#client';
import { stringifyJson } from '#core';
import { MAX_PADDED_WIDTH } from '../output/table.js';
import { plain } from '../output/terminal.js';

/** The text before the rows, for each batch of them, and after them. */
interface Format {
  start(): string;
  batch(rows: readonly QueryRow[], isFirst: boolean): string;
  end(hasRows: boolean): string;
}

const jsonOf = (row: QueryRow): string => plain(stringifyJson(row));

/** The first rows set the widths, so that a large result need not be held. */
function tableFormat(columns: readonly string[]): Format {
  let widths: number[] = [];
  const lineOf = (cells: string[]): string =>
    `${cells
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd()}\n`;
  return {
    start: () => '',
    batch(rows, isFirst) {
      const lines = rows.map((row) => columns.map((name) => plain(String(row[name] ?? 'NULL'))));
      if (!isFirst) return lines.map(lineOf).join('');
      lines.unshift(columns.map(plain));
      widths = columns.map((_name, at) =>
        lines.reduce(
          (width, cells) => Math.max(width, Math.min(cells[at]?.length ?? 0, MAX_PADDED_WIDTH)),
          0,
        ),
      );
      return lines.map(lineOf).join('');
    },
    end: (hasRows) => (hasRows ? '' : 'No rows.\n'),
  };
}

function csvFormat(columns: readonly string[]): Format {
  // A file gets the exact text, and a terminal nothing that could drive it.
  const safe = (text: string): string => (process.stdout.isTTY ? text.replace(/[^\r\n]+/g, plain) : text);
  return {
    start: () => safe(csvLines([columns])),
    batch: (rows) => safe(csvLines(rows.map((row) => columns.map((name) => row[name] ?? null)))),
    end: () => '',
  };
}

const FORMATS = {
  table: tableFormat,
  csv: csvFormat,
  jsonl: (): Format => ({
    start: () => '',
    batch: (rows) => rows.map((row) => `${jsonOf(row)}\n`).join(''),
    end: () => '',
  }),
  json: (): Format => ({
    start: () => '[',
    batch: (rows, isFirst) => `${isFirst ? '' : ','}\n  ${rows.map(jsonOf).join(',\n  ')}`,
    end: (hasRows) => (hasRows ? '\n]\n' : ']\n'),
  }),
};

export async function printRows(result: QueryRows, formatName: keyof typeof FORMATS): Promise<void> {
  const format = FORMATS[formatName](result.columns);
  let hasRows = false;
  process.stdout.write(format.start());
  for await (const rows of result.batches()) {
    if (!process.stdout.write(format.batch(rows, !hasRows))) await once(process.stdout, 'drain');
    hasRows = true;
  }
  process.stdout.write(format.end(hasRows));
}
