import { sql, type Expression } from 'kysely';
import { isRunEvent, projectedRunHead, runsOf, type RunEvent } from '#features/runs';
import { runsOfVersions } from '#features/states';
import type { Projection } from '#store';
import { isChange } from '#terraform';
import { db, UNSEEN_SCHEMA } from './tables.js';

/** With the runs that wrote next after a partial refresh was planned: the plain engine may have applied its file. */
export function unrefreshedRuns(state: string): Expression<{ run: string }> {
  const runs = db.selectFrom('unrefreshed_runs').where('state', '=', state);
  const next = runs.select(sql<number>`partial_from + 1`.as('version'));
  return runs.select('run').union(runsOfVersions(state, next));
}

function endsWithoutSuccess(event: RunEvent): boolean {
  return event.type === 'RunFailed' || (event.type === 'RunSettled' && event.data.how !== 'saved');
}

/** What runs leave unknown of objects. Apart from the findings, so that a plan that cannot be read costs none of those. */
export const unseenProjection: Projection = {
  revision: 2,
  schema: UNSEEN_SCHEMA,

  async onEvent({ event }, { tables, ledger, breathe }) {
    if (!isRunEvent(event)) return;
    const { state, runId: run, time } = event;
    if (event.type === 'PlanRecorded' && !event.data.refreshed)
      tables.run(
        db
          .insertInto('unrefreshed_runs')
          .orIgnore()
          .values({ state, run, partial_from: event.data.unread === undefined ? null : event.data.version }),
      );
    if (!endsWithoutSuccess(event)) return;

    const head = projectedRunHead(tables, run);
    const json = head?.base && head.artifacts['plan-json'];
    for (const change of json ? (await runsOf(ledger).plan(json)).changes.filter(isChange) : []) {
      for (const address of new Set([change.address, change.movedFrom ?? change.address]))
        tables.run(db.replaceInto('unfinished_changes').values({ state, address, time }));
      await breathe();
    }
  },
};
