import { pageOfList, type Paging } from '#bus';
import type { Page, SecretPlace } from '#contract';
import { historyAt } from '#features/history';
import { findRecordedRun, lastCalls, runsOf, type LoadedRun } from '#features/runs';
import type { Reader } from '#redaction';
import type { Ledger, Tables } from '#store';
import { writesAttribute } from './domain/write-only.js';
import { writeOnlyOf } from './observe-run.js';
import { secretsOfObject } from './rows.js';

/** Write-only attributes whose configured value is not the last one written, and which the run's plan will not write. */
async function unwrittenSecrets(ledger: Ledger, tables: Tables, run: LoadedRun): Promise<SecretPlace[]> {
  const runs = runsOf(ledger);
  const { state, artifacts } = run.head;
  if (!artifacts['plan-json']) return [];
  const { changes } = await runs.plan(artifacts['plan-json']);
  const calls = lastCalls((await runs.history(run)).records, 'plan');
  const vault = await runs.vault(run.head);

  return changes.flatMap((change) => {
    const stored = change.movedFrom ?? change.address;
    const call = calls.get(stored) ?? calls.get(change.address);
    if (!call?.writeOnly || change.deposed !== undefined || change.action === 'delete') return [];
    const known = secretsOfObject(tables, vault, historyAt(tables, state, stored, Number.MAX_SAFE_INTEGER));
    return [...writeOnlyOf(call)]
      .filter(
        ([path, { steps, print }]) =>
          known.has(path) && known.get(path)?.print !== print && !writesAttribute(change, steps),
      )
      .map(([path]) => ({ address: change.address, path }));
  });
}

export async function listUnwrittenSecrets(
  reader: Reader,
  query: Paging & { readonly id: string },
): Promise<Page<SecretPlace>> {
  const run = await findRecordedRun(reader, query.id);
  return pageOfList(await reader.inspect((ledger) => unwrittenSecrets(ledger, reader.tables, run)), query);
}
