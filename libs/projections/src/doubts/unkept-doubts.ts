import { mutationsByCall, type Ledger } from '#ledger';
import type { Sql } from '../engine/sql.js';

/** Each costs a read of its recording. */
const MAX_RUNS = 20;

/** A recovery without a kept report is one of a release that raised no doubts. Newest first. */
export async function runsWithUnkeptDoubts({ runs }: Ledger, sql: Sql, state: string): Promise<string[]> {
  const rows = sql.all<{ id: string }>(
    `SELECT id FROM runs
     WHERE state = ? AND head ->> '$.settlement' IN ('recovered', 'dismissed')
       AND NOT EXISTS (SELECT 1 FROM recoveries WHERE run = runs.id)
     ORDER BY position DESC LIMIT ?`,
    ...[state, MAX_RUNS],
  );
  const found: string[] = [];
  for (const { id } of rows) {
    const { records } = await runs.history(await runs.load(id));
    const calls = [...mutationsByCall(records).values()];
    if (calls.some(({ operation, outcome }) => operation === 'create' && outcome === 'pending'))
      found.push(id);
  }
  return found;
}
