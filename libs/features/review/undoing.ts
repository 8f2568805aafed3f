import type { EarlierCommit, UndoneRun } from '#contract';
import { getOrAdd } from '#core';
import { lastRevisionAt } from '#features/history';
import { findRecordedRun, runsOf, runSummary } from '#features/runs';
import { authorOf } from '#features/states';
import { changesObject, undoes } from '#recording';
import type { Reader } from '#redaction';
import { breathing } from '#store';
import type { ResourceChange } from '#terraform';
import { completePlan, factsOf } from './run-facts.js';

const MAX_OBJECTS = 5000;
const MAX_REVISIONS_OF_OBJECT = 10;
const MAX_RUNS = 50;
/** Each one's plan is read. */
const MAX_COMPARED_RUNS = 10;
const MAX_LISTED = 20;

/** A run that changed objects which a plan changes again. */
interface EarlierRun {
  readonly id: string;
  readonly commit: string;
  readonly version: number;
  readonly time: string;
  readonly planned: Set<ResourceChange>;
}

/** Newest first. */
async function earlierRuns(reader: Reader, id: string): Promise<EarlierRun[]> {
  const run = await findRecordedRun(reader, id);
  const { state, tables } = reader.on(run.state);
  const [{ git, recorded }, plan] = await reader.inspect((ledger) =>
    Promise.all([factsOf(ledger, run), completePlan(ledger, run)]),
  );
  const changes = plan?.changes.filter((change) => changesObject(change) && !change.deposed) ?? [];
  const [runs, authors] = [new Map<string, EarlierRun>(), new Map<number, ReturnType<typeof authorOf>>()];
  const breathe = breathing();
  for (const change of changes.slice(0, MAX_OBJECTS)) {
    await breathe();
    const place = { state, address: change.movedFrom ?? change.address, deposed: '' };
    for (let upTo = recorded?.version ?? 0, seen = 0; seen < MAX_REVISIONS_OF_OBJECT; seen++) {
      const version = lastRevisionAt(tables, { ...place, version: upTo })?.version;
      if (version === undefined) break;
      upTo = version - 1;
      const { runId, commit, time } = getOrAdd(authors, version, () => authorOf(tables, state, version));
      if (runId === undefined || commit === undefined || commit === git?.commit) continue;
      getOrAdd(runs, runId, () => ({
        id: runId,
        commit,
        version,
        time,
        planned: new Set<ResourceChange>(),
      })).planned.add(change);
    }
  }
  return [...runs.values()].sort((a, b) => b.version - a.version).slice(0, MAX_RUNS);
}

/** Only the runner can tell which of them its checkout lacks. */
export async function earlierCommits(reader: Reader, id: string): Promise<EarlierCommit[]> {
  const commits = new Set((await earlierRuns(reader, id)).map(({ commit }) => commit));
  return [...commits].map((commit) => ({ commit }));
}

/** It goes by the earlier runs' plans, since their versions also hold what their refresh took in. */
export async function undoneRuns(
  reader: Reader,
  id: string,
  commits: readonly string[],
): Promise<UndoneRun[]> {
  const lacked = (await earlierRuns(reader, id)).filter(({ commit }) => commits.includes(commit));
  const undone: UndoneRun[] = [];
  for (const { id: run, commit, time, planned } of lacked.slice(0, MAX_COMPARED_RUNS)) {
    const plan = await reader.inspect(async (ledger) => completePlan(ledger, await runsOf(ledger).load(run)));
    const applied = new Map(
      plan?.changes.filter((one) => changesObject(one) && !one.deposed).map((one) => [one.address, one]),
    );
    const addresses = [...planned]
      .filter((change) => {
        const earlier = applied.get(change.movedFrom ?? change.address);
        return earlier !== undefined && undoes(change, earlier);
      })
      .map(({ address }) => address);
    const summary = runSummary(reader, run);
    if (!summary || addresses.length === 0) continue;
    // A pipeline may have applied what a person proposed.
    const proposal = summary.approvedIn === undefined ? summary : runSummary(reader, summary.approvedIn);
    undone.push({
      ...{ run, actor: proposal?.planner ?? summary.actor, time, commit, branch: summary.git?.branch },
      ...{ count: addresses.length, addresses: addresses.slice(0, MAX_LISTED) },
    });
  }
  return undone;
}
