import type { Expression } from 'kysely';
import type { OrphanList, OrphansQuery } from '#contract';
import { didYouMean, LedgerError } from '#core';
import { inspectVersion, selectObjects, selector } from '#features/states';
import type { StateReader } from '#redaction';
import { fromJson } from '#store';
import { db } from './tables.js';

export async function listOrphans(reader: StateReader, { target = [] }: OrphansQuery): Promise<OrphanList> {
  const { version, state } = await inspectVersion(reader);
  const { tables } = reader;
  const plan = tables.get(db.selectFrom('orphan_plans').selectAll().where('state', '=', reader.state));
  if (!plan) {
    throw new LedgerError(
      'not-found',
      'no_recorded_plan',
      `No plan of ${reader.state} is recorded, and only a plan shows what its configuration has.`,
      {
        remedy:
          'In the directory of its configuration, on the branch that it is applied from, run: tfledger plan',
      },
    );
  }
  const found = tables
    .column(db.selectFrom('orphans').select('orphan').where('state', '=', reader.state))
    .map(fromJson);
  const byAddress = new Map(found.map((orphan) => [orphan.address, orphan]));
  const entries = selectObjects(state.entries, target).filter(
    ({ address, deposed }) => !deposed && byAddress.has(address),
  );
  const missed = target.find((text) => !entries.some(selector([text])));
  if (missed !== undefined) {
    throw new LedgerError('not-found', 'not_an_orphan', `${missed} selects no orphan.`, {
      remedy: didYouMean(missed, byAddress.keys(), 'List them with: tfledger orphans'),
    });
  }
  return {
    version,
    plan: {
      runId: plan.run,
      time: plan.time,
      targeted: plan.targeted === 1,
      outOfDate: plan.version !== version,
    },
    orphans: entries.flatMap(({ address }) => byAddress.get(address) ?? []),
  };
}

/** For a subquery in another feature. */
export function orphanAddresses(state: string): Expression<{ address: string }> {
  return db.selectFrom('orphans').select('address').where('state', '=', state);
}
