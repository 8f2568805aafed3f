import type { QueryRow, QueryRows, UnreadTables } from '#client';

export const MAX_ROWS = 10_000;
export const MAX_CHARACTERS = 20_000_000;

export interface Answer {
  readonly columns: readonly string[];
  readonly rows: readonly QueryRow[];
  /** Absent while rows still come, and when they were cancelled or failed. */
  readonly end?: 'whole' | 'too-many-rows' | 'too-much-text';
  readonly unread?: UnreadTables;
}

function charactersIn(row: QueryRow): number {
  return Object.values(row).reduce<number>((sum, cell) => sum + String(cell).length, 0);
}

/** Reads as much of a result as a page may hold, and then hangs up, which stops the statement. */
export async function readAnswer(
  result: Pick<QueryRows, 'columns' | 'batches' | 'unread'>,
  onProgress: (part: Answer) => void,
): Promise<Answer> {
  const { columns } = result;
  const rows: QueryRow[] = [];
  let characters = 0;
  for await (const batch of result.batches()) {
    for (const row of batch) {
      if (rows.length === MAX_ROWS) return { columns, rows, end: 'too-many-rows' };
      if (characters > MAX_CHARACTERS) return { columns, rows, end: 'too-much-text' };
      characters += charactersIn(row);
      rows.push(row);
    }
    onProgress({ columns, rows: [...rows] });
  }
  return { columns, rows, end: 'whole', unread: result.unread };
}
