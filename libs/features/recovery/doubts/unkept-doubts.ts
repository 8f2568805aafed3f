import { recoveredRuns, runsOf } from '#features/runs';
import type { Ledger, Tables } from '#store';
import { mutationsByCall } from '../findings.js';
import { db } from '../tables.js';

/** Each costs a read of its recording. */
const MAX_RUNS = 20;

/** A recovery without a kept report is one of a release that raised no doubts. Newest first. */
export async function runsWithUnkeptDoubts(ledger: Ledger, tables: Tables, state: string): Promise<string[]> {
  const except = db.selectFrom('recoveries').select('run');
  const found: string[] = [];
  for (const id of recoveredRuns(tables, state, { except, limit: MAX_RUNS })) {
    const { records } = await runsOf(ledger).history(await runsOf(ledger).load(id));
    const calls = [...mutationsByCall(records).values()];
    if (calls.some(({ operation, outcome }) => operation === 'create' && outcome === 'pending'))
      found.push(id);
  }
  return found;
}
