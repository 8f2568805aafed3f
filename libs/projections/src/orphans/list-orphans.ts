import type { OrphanList, OrphansQuery } from '#contract';
import { didYouMean, LedgerError } from '#core';
import type { Orphan } from '#terraform';
import { selectObjects, selector } from '../objects/selection.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { loadVersion } from '../states/versions.js';

interface PlanRow {
  readonly run: string;
  readonly time: string;
  readonly targeted: number;
  readonly version: number;
}

export async function listOrphans(
  models: ReadModels,
  request: StateRequest,
  { target = [] }: OrphansQuery,
): Promise<OrphanList> {
  const { version, state } = await loadVersion(models, request);
  const sql = await models.current();
  const plan = sql.get<PlanRow>('SELECT * FROM orphan_plans WHERE state = ?', request.state);
  if (!plan) {
    throw new LedgerError(
      'not-found',
      'no_recorded_plan',
      `No plan of ${request.state} is recorded, and only a plan shows what its configuration has.`,
      {
        remedy: 'In the directory of its configuration, run: tfledger plan',
      },
    );
  }
  const found = sql
    .column<string>('SELECT orphan FROM orphans WHERE state = ?', request.state)
    .map((row) => JSON.parse(row) as Orphan);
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
