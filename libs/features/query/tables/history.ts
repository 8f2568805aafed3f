import type { RunSummary, StateSummary } from '#contract';
import { hasOpenRun, listRuns } from '#features/runs';
import { listVersions } from '#features/states';
import { breathing } from '#store';
import { isBy, listTable, type Reading } from './table.js';

const RUNS_AT_ONCE = 100;

async function summaryThen({ reader, summary, version, time }: Reading): Promise<Partial<StateSummary>[]> {
  const { name, mirror, lock, doubts } = summary;
  if (time === undefined)
    return version > 0 || lock || doubts > 0 || listRuns(reader, { limit: 1 }).items.length > 0
      ? [summary]
      : [];
  const { items } = await listVersions(reader, { cursor: String(Math.max(0, version - 1)), limit: 1 });
  return (version > 0 ? items : []).map(({ time: updatedAt, ...then }) => ({
    ...then,
    ...{ name, updatedAt, mirror: mirror && { location: mirror.location } },
  }));
}

export const states = listTable({
  name: 'states',
  description: 'Each state that is not deleted',
  columns: {
    name: ['text', 'The same as state'],
    version: ['integer', 'The newest version; 0 before the first'],
    serial: ['integer', "The engine's serial"],
    lineage: ['text', "The engine's lineage"],
    objects: ['integer', 'How many it has; null when it is opaque'],
    opaque: ['text', 'Why its content cannot be read, such as encrypted'],
    updatedAt: ['time', "The newest version's time"],
    lock: ['json', 'Who holds its lock. Null at an earlier time'],
    doubts: ['integer', 'How many doubts are open. Null at an earlier time'],
    mirror: ['json', 'The location, if another backend holds it now'],
    migratedFrom: ['json', 'Where it was before it was migrated. Null at an earlier time'],
    workspace: ['json', 'Its organization, name, tags and project as a workspace. Null at an earlier time'],
  },
  items: summaryThen,
});

export const versions = listTable({
  name: 'versions',
  description: 'Each version of a state',
  isHistory: true,
  columns: {
    version: ['integer', 'Counts 1, 2, 3 in each state'],
    time: ['time', "When it was written; for an import, the file's time"],
    actor: ['text', 'Who wrote it'],
    who: ['text', 'user@host, as the engine reported it'],
    operation: ['text', "The lock's operation, such as apply"],
    runId: ['text', 'The run that wrote it'],
    commit_id: ['text', "The git commit that the run's plan was made from"],
    event: ['text', 'The type of the event that made it'],
    serial: ['integer', "The engine's serial"],
    lineage: ['text', "The engine's lineage"],
    engineVersion: ['text', 'The version of the engine that wrote it'],
    size: ['integer', 'In bytes'],
    opaque: ['text', 'Why its content cannot be read, such as encrypted'],
    objects: ['integer', 'How many it has'],
    changes: ['json', 'How many objects it created, updated, moved and removed'],
    outputChanges: ['integer', 'How many outputs it changed'],
    rolledBackTo: ['integer', 'For a rollback, the version that it copies'],
    unapproved: ['boolean', 'Whether the state is protected, and no approval of this version is known'],
    copied: [
      'json',
      'For an outside write to a mirrored state: who copied it, and whether its time is known',
    ],
    note: ['text', 'The reason that was given'],
  },
  items: async ({ reader, version }) =>
    (await listVersions(reader, { limit: version })).items.map((item) => ({
      ...item,
      commit_id: item.commit,
    })),
});

/** Of a run that had not ended by then, only its beginning is known to have happened. */
function runThen(run: RunSummary, { time, version }: Reading): Partial<RunSummary> {
  if (time === undefined) return run;
  if (run.lastSeenAt <= time && run.endedAt !== undefined && run.endedAt <= time) {
    // When it was recovered or dismissed is not kept with it.
    const status = ['recovered', 'dismissed'].includes(run.status) ? undefined : run.status;
    const written = run.versions.filter((one) => one <= version);
    return {
      ...run,
      status,
      versions: written,
      stale: undefined,
      verdicts: undefined,
      needsRecovery: undefined,
      holdsLock: undefined,
    };
  }
  const { id, command, recorded, actor, startedAt, git, ciUrl, engine, resumes } = run;
  return { id, command, recorded, actor, startedAt, git, ciUrl, engine, resumes };
}

export const runs = listTable({
  name: 'runs',
  description: 'Each recorded run, and each plain engine command that locked or wrote',
  isHistory: true,
  columns: {
    id: ['text', "The run's id"],
    status: [
      'text',
      'Such as succeeded, failed or interrupted. At an earlier time, null unless it had ended for good',
    ],
    command: ['text', 'Such as plan, apply or drift-check'],
    recorded: ['boolean', 'False for a plain engine command'],
    actor: ['text', 'Who started it'],
    planner: ['text', 'Who made its plan'],
    approver: ['text', 'Who approved the plan'],
    approvers: ['json', 'All who approved it in a review'],
    approvedIn: ['text', 'The run whose plan they approved'],
    overridden: ['boolean', "Whether an admin applied it past the state's protections"],
    verdicts: ['json', 'Who has approved and rejected its own plan. Null at an earlier time'],
    applier: ['text', 'Who applied it'],
    startedAt: ['time', 'When it began'],
    lastSeenAt: ['time', 'Its last sign of life'],
    endedAt: ['time', 'When it ended'],
    durationMs: ['integer', 'How long it worked'],
    stale: ['boolean', 'Whether the state has changed since its saved plan. Null at an earlier time'],
    needsRecovery: [
      'boolean',
      'Whether it has stopped, and holds the lock or unsaved results. Null at an earlier time',
    ],
    holdsLock: ['boolean', 'Whether it holds the lock. Null at an earlier time'],
    versions: ['json', 'The versions that it wrote'],
    changes: ['json', 'How many objects its plan changes, by action'],
    effects: ['json', 'All that its plan does or found'],
    commit_id: ['text', 'The git commit that its plan was made from'],
    git: ['json', 'That commit, its branch, and whether files were changed'],
    appliedFrom: ['json', 'The checkout of the job that took up a saved plan'],
    ciUrl: ['text', "The CI job's page"],
    engine: ['json', "The engine's name and version"],
    resumes: ['text', 'The run that it finishes'],
  },
  // A run counts as interrupted by its silence, which is no event.
  stamp: ({ reader: { tables, state, now }, stamps }) =>
    hasOpenRun(tables, state) ? `${stamps.events} ${now.getTime()}` : stamps.events,
  async items(view) {
    const [found, breathe] = [[] as RunSummary[], breathing()];
    for (let cursor: string | null | undefined; cursor !== null; await breathe()) {
      const page = listRuns(view.reader, { cursor, limit: RUNS_AT_ONCE });
      found.push(...page.items);
      cursor = page.nextCursor;
    }
    return found
      .filter(({ startedAt }) => isBy(view.time)(startedAt))
      .map((run) => ({ ...runThen(run, view), commit_id: run.git?.commit }))
      .reverse();
  },
});
