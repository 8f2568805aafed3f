import { csvLines, type LedgerClient, type SqlQuery, type UnreadTables } from '#client';

const FILE_NAME = 'tfledger-query.csv';
/** A browser may begin to read the file some time after the click. */
const KEEP_FILE_MS = 60_000;

export interface Downloaded {
  readonly rows: number;
  readonly unread?: UnreadTables;
}

function save(parts: Blob[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: 'text/csv;charset=utf-8' }));
  Object.assign(document.createElement('a'), { href, download: FILE_NAME }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

/** Runs the query again. The file is saved only after the last row, so that no part passes for the whole. */
export async function downloadCsv(
  client: LedgerClient,
  query: SqlQuery,
  { signal, onProgress }: { signal: AbortSignal; onProgress: (rows: number) => void },
): Promise<Downloaded> {
  const result = await client.query.stream(query, signal);
  // The server bounds the result, and a browser keeps blobs outside the page's memory.
  const parts = [new Blob([csvLines([result.columns])])];
  let rows = 0;
  for await (const batch of result.batches()) {
    parts.push(new Blob([csvLines(batch.map((row) => result.columns.map((column) => row[column] ?? null)))]));
    rows += batch.length;
    onProgress(rows);
  }
  save(parts);
  return { rows, unread: result.unread };
}
