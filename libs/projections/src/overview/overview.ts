import { OVERDUE_SECRET_DAYS, RECENT_REFUSAL_DAYS, type Page, type StateOverview } from '#contract';
import { parseTime, type Principal } from '#core';
import { breathing } from '#store';
import { countRealDrift } from '../drift/list-drift.js';
import { mapPageInTurn, type Paging } from '../paging.js';
import type { ReadModels } from '../read-models.js';
import { listRuns, listUnrecoveredRuns, runSummary } from '../runs/list-runs.js';
import { countOverdueSecrets } from '../secrets/list-secrets.js';
import { listStates } from '../states/list-states.js';

const RECENT_RUNS = 50;

/** The objects that a state holds now, found without opening the state. */
const CURRENT_OBJECTS = `
  revisions AS object WHERE state = @state AND deposed = '' AND action != 'removed' AND NOT EXISTS (
    SELECT 1 FROM revisions WHERE life = object.life AND previous = object.id)`;

const TAINTED = `SELECT count(*) FROM ${CURRENT_OBJECTS} AND tainted`;
const ORPHANS = `SELECT count(*) FROM ${CURRENT_OBJECTS}
  AND address IN (SELECT orphan ->> '$.address' FROM orphans WHERE state = @state)`;

const REFUSED_WRITES = `SELECT count(*) FROM rejected_writes WHERE state = @state AND event ->> '$.time' > @since`;
const LAST_APPLY = `SELECT id FROM runs WHERE state = ? AND command IN ('apply', 'destroy') ORDER BY position DESC LIMIT 1`;

export async function overview(
  models: ReadModels,
  caller: Principal,
  paging: Paging,
): Promise<Page<StateOverview>> {
  const breathe = breathing();
  return mapPageInTurn(await listStates(models, caller, paging), async (summary) => {
    await breathe();
    const request = { caller, state: summary.name };
    const { items: runs } = await listRuns(models, request, { limit: RECENT_RUNS });
    // Scheduled drift checks soon push a stopped run out of the recent ones, and it still blocks applies.
    const unrecovered = (await listUnrecoveredRuns(models, summary.name)).findLast(({ running }) => !running);
    const sql = await models.current();
    const now = models.ledger.clock();
    const since = parseTime(`${RECENT_REFUSAL_DAYS}d`, now);
    const count = (query: string): number =>
      sql.column<number>(query, { state: summary.name, since })[0] ?? 0;
    const [lastApply] = sql.column<string>(LAST_APPLY, summary.name);
    return {
      ...summary,
      lastRun: runs[0],
      lastApply: lastApply === undefined ? undefined : runSummary(sql, lastApply, now),
      refusedWrites: count(REFUSED_WRITES),
      stoppedRun:
        runs.find((run) => run.needsRecovery) ?? (unrecovered && runSummary(sql, unrecovered.id, now)),
      tainted: count(TAINTED),
      orphans: count(ORPHANS),
      drifted: countRealDrift(sql, summary.name),
      overdueSecrets: countOverdueSecrets(sql, summary.name, now, `${OVERDUE_SECRET_DAYS}d`),
    };
  });
}
