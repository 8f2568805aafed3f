import { mapPageInTurn, type Paging } from '#bus';
import {
  OVERDUE_SECRET_DAYS,
  RECENT_REFUSAL_DAYS,
  type Page,
  type StateOverview,
  type StateSummary,
} from '#contract';
import { parseTime } from '#core';
import { countRealDrift } from '#features/drift';
import { orphanAddresses } from '#features/graph';
import { countCurrentObjects } from '#features/history';
import { covering, loadProtections } from '#features/review';
import { lastApplyRun, listRuns, unsettledRuns } from '#features/runs';
import { countOverdueSecrets } from '#features/secrets';
import { countRejectedWrites, countUnapprovedVersions, listStates } from '#features/states';
import type { Reader, StateReader } from '#redaction';
import { breathing } from '#store';

const RECENT_RUNS = 50;

const NOT_COUNTED = {
  refusedWrites: 0,
  unapprovedWrites: 0,
  tainted: 0,
  orphans: 0,
  drifted: 0,
  overdueSecrets: 0,
};

function overviewOf(
  reader: StateReader,
  summary: StateSummary & Pick<StateOverview, 'protected'>,
): StateOverview {
  const { tables, state, now } = reader;
  const runs = listRuns(reader, { limit: RECENT_RUNS }).items;
  const recently = parseTime(`${RECENT_REFUSAL_DAYS}d`, now);
  return {
    ...summary,
    lastRun: runs[0],
    lastApply: lastApplyRun(reader),
    refusedWrites: countRejectedWrites(reader, recently),
    unapprovedWrites: countUnapprovedVersions(tables, state, recently),
    // Scheduled drift checks soon push a stopped run out of the recent ones, and it still blocks applies.
    stoppedRun:
      runs.find((run) => run.needsRecovery) ?? unsettledRuns(reader).findLast((run) => run.needsRecovery),
    tainted: countCurrentObjects(tables, state, 'tainted'),
    orphans: countCurrentObjects(tables, state, orphanAddresses(state)),
    drifted: countRealDrift(reader),
    overdueSecrets: countOverdueSecrets(reader, `${OVERDUE_SECRET_DAYS}d`),
  };
}

export async function overview(reader: Reader, paging: Paging): Promise<Page<StateOverview>> {
  const breathe = breathing();
  const protections = await reader.inspect(loadProtections);
  return mapPageInTurn(await listStates(reader, paging), async (listed) => {
    const summary = { ...listed, protected: covering(protections, listed.name, listed.workspace).length > 0 };
    if (reader.unread.has(summary.name)) return { ...summary, ...NOT_COUNTED };
    await breathe();
    return overviewOf(reader.on(summary.name), summary);
  });
}
