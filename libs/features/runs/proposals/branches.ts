import { catchError, firstValueFrom, from, of, timeout } from 'rxjs';
import type { Recorded } from '#core';
import { isStateEvent, makesVersion, mayBeApply } from '#features/states';
import {
  fromJson,
  partitionsNamed,
  precompiled,
  toJson,
  type Projection,
  type ReadModels,
  type Tables,
} from '#store';
import { isRunEvent, type RecordedPlan, type RunEvent } from '../domain/events.js';
import { db, SCHEMA } from './tables.js';

const MAX_WAIT_MS = 5000;

const rowOfRun = precompiled(({ run }: { run: string }) =>
  db.selectFrom('run_branches').selectAll().where('run', '=', run),
);

/** Whether a run began on another branch than the one that the state's last apply ran from. Where either has none, it did not. */
export function isFromOtherBranch(tables: Tables, run: string): boolean {
  return tables.get(rowOfRun({ run }))?.elsewhere === 1;
}

/** For a recording, which must not wait for the read models, nor fail with them. */
export function isKnownToBeFromOtherBranch(
  models: ReadModels,
  run: { id: string; state: string },
): Promise<boolean> {
  const answer = models.read(async (view) =>
    isFromOtherBranch((await view.require(partitionsNamed(run.state))).tables, run.id),
  );
  return firstValueFrom(
    from(answer).pipe(
      timeout(MAX_WAIT_MS),
      catchError(() => of(false)),
    ),
  );
}

/** For projections, which see whether the apply had started by the event at hand. */
export function isApplying(tables: Tables, run: string): boolean {
  return tables.get(rowOfRun({ run }))?.applying === 1;
}

/** The plan that comes to speak for its state with this event: when it is recorded or, from another branch, applied. */
export function planThatCounts(
  tables: Tables,
  event: Recorded<RunEvent> & { readonly runId: string },
): RecordedPlan | undefined {
  if (event.type === 'PlanRecorded') return isFromOtherBranch(tables, event.runId) ? undefined : event.data;
  const plan = event.type === 'ApplyStarted' && tables.get(rowOfRun({ run: event.runId }))?.plan;
  return plan ? fromJson(plan) : undefined;
}

/** For a subquery. */
export const runsFromOtherBranches = db
  .selectFrom('run_branches')
  .select('run')
  .where('elsewhere', '=', 1)
  .where('applying', '=', 0);

export const branchesProjection: Projection = {
  revision: 1,
  schema: SCHEMA,
  onEvent({ event }, { tables }) {
    // A plain apply says nothing of its branch.
    if (isStateEvent(event) && makesVersion(event) && event.runId === undefined && mayBeApply(event))
      tables.run(db.deleteFrom('applied_branches').where('state', '=', event.state));
    if (!isRunEvent(event)) return;
    const { state, runId: run } = event;
    const row = db.updateTable('run_branches').where('run', '=', run);
    if (event.type === 'RunStarted') {
      const branch = event.data.git?.branch;
      const applied = tables.get(
        db.selectFrom('applied_branches').select('branch').where('state', '=', state),
      )?.branch;
      const elsewhere = Number(Boolean(branch && applied && branch !== applied));
      tables.run(db.insertInto('run_branches').values({ run, state, branch, elsewhere, applying: 0 }));
    } else if (event.type === 'RunContinued') {
      tables.run(row.set({ branch: event.data.git?.branch ?? null }));
    } else if (event.type === 'PlanRecorded') {
      tables.run(row.set({ plan: toJson(event.data) }).where('elsewhere', '=', 1));
    } else if (event.type === 'ApplyStarted') {
      tables.run(row.set({ applying: 1 }));
      tables.run(
        db.replaceInto('applied_branches').values({ state, branch: tables.get(rowOfRun({ run }))?.branch }),
      );
    }
  },
};
