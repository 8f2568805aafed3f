import { createHash } from 'node:crypto';
import { sql, type UpdateObject } from 'kysely';
import type { DomainEvent, Recorded } from '#core';
import { attributeEvent } from '#features/audit';
import {
  attributeLock,
  attributeVersion,
  isStateEvent,
  makesVersion,
  noteRun,
  operationName,
  type StateEvent,
} from '#features/states';
import {
  fromJson,
  precompiled,
  toJson,
  type Json,
  type LoggedEvent,
  type Projection,
  type Tables,
} from '#store';
import { isRunEvent, type RecordedPlan, type RunEvent } from './domain/events.js';
import { runAggregate, type RunHead } from './domain/head.js';
import { NO_PLAN } from './effects.js';
import { provenanceAfter } from './provenance.js';
import { aliasOfPlan, projectedRunHead, provenanceOfPlan, provenanceOfRun } from './run-rows.js';
import { db, SCHEMA, type RunTables } from './tables.js';
import { timingAfter } from './timing.js';

type InState<Event extends DomainEvent> = Recorded<Event> & { readonly state: string };

const saveHead = precompiled(({ id, head }: { id: string; head: Json<RunHead> }) =>
  db.updateTable('runs').set({ head }).where('id', '=', id),
);

/** Until its apply starts, most of a run's appends come without its head. */
function foldedHead(tables: Tables, id: string, event: Recorded<RunEvent>): RunHead | null {
  const head = projectedRunHead(tables, id);
  return head?.base ? null : runAggregate.evolve(head, event, event);
}

/** The few of a run's thousands of events that say who did what, and when it waited. */
const MILESTONES: ReadonlySet<RunEvent['type']> = new Set([
  'RunStarted',
  'RunContinued',
  'PlanRecorded',
  'ApplyCleared',
  'PlanApproved',
  'ApplyStarted',
]);

function afterMilestone(
  tables: Tables,
  id: string,
  event: Recorded<RunEvent>,
): UpdateObject<RunTables, 'runs'> | undefined {
  const row = tables.get(db.selectFrom('runs').selectAll().where('id', '=', id));
  if (!row) return undefined;
  const { state, command, plan_digest: digest } = row;
  const { resumes } = fromJson(row.facts);
  const provenance = provenanceAfter(fromJson(row.provenance), event, {
    madePlan: () => (digest === null ? undefined : provenanceOfPlan(tables, state, digest)),
    resumed: () => (resumes === undefined ? undefined : provenanceOfRun(tables, state, resumes)),
  });
  const lastSeenAt = row.head === null ? row.started_at : fromJson(row.head).lastSeenAt;
  const timing = timingAfter(fromJson(row.timing), event, { command, lastSeenAt });
  return { provenance: toJson(provenance), timing: toJson(timing) };
}

function projectRunEvent(
  tables: Tables,
  event: InState<RunEvent> & { readonly runId: string },
  { position, head }: LoggedEvent,
): void {
  const { runId: id, state, actor, time } = event;
  const update = (values: UpdateObject<RunTables, 'runs'>): unknown =>
    tables.run(db.updateTable('runs').set(values).where('id', '=', id));
  if (event.type === 'RunStarted' || event.type === 'RunContinued') {
    const { command, engine, ciUrl, resumes } = event.data;
    const facts = toJson({ engine, ciUrl, resumes });
    noteRun(tables, state);
    if (event.type === 'RunContinued')
      update({ command, facts: sql`json_patch(facts, ${facts})`, ended_at: null });
    else
      tables.run(
        db.insertInto('runs').values({
          position,
          id,
          state,
          actor,
          started_at: time,
          command,
          facts: sql`json_patch('{}', ${facts})`,
          effects: toJson(NO_PLAN),
        }),
      );
  } else if (event.type === 'ArtifactStored' && event.data.changes) {
    update({ changes: toJson(event.data.changes) });
  } else if (event.type === 'PlanRecorded') {
    update({ plan_digest: event.data.digest ?? null, plan_version: event.data.version, effects: null });
  } else if (event.type === 'RunSucceeded' || event.type === 'RunFailed' || event.type === 'RunSettled') {
    update({ ended_at: sql`coalesce(ended_at, ${time})` });
  }
  const milestone = MILESTONES.has(event.type) && afterMilestone(tables, id, event);
  if (milestone) update(milestone);
  const next = (head as RunHead | undefined) ?? foldedHead(tables, id, event);
  if (next) tables.run(saveHead({ id, head: toJson(next) }));
}

/** A plain engine command has no run of its own, so its lock, or its write without one, stands for it. */
function startPlainRun(
  tables: Tables,
  event: InState<StateEvent>,
  position: number,
  command: string,
  version?: string,
): string {
  const { stream, revision, state, actor, time } = event;
  const hex = createHash('sha256').update(`${stream}/${revision}`).digest('hex');
  const id = hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
  const facts = toJson({ engine: version ? { version } : undefined });
  tables.run(db.insertInto('runs').values({ position, id, state, actor, started_at: time, command, facts }));
  noteRun(tables, state);
  return id;
}

function endPlainRun(tables: Tables, id: string, time: string, forced: boolean): void {
  tables.run(
    db
      .updateTable('runs')
      .set({ ended_at: time, forced: Number(forced) })
      .where('id', '=', id)
      .where('head', 'is', null),
  );
}

function projectStateEvent(tables: Tables, event: InState<StateEvent>, position: number): void {
  const { state, time } = event;
  const holder = tables.get(db.selectFrom('run_locks').select('run').where('state', '=', state))?.run;
  const commitOf = (run: string): string | undefined => provenanceOfRun(tables, state, run)?.git?.commit;
  // The events of a plain engine command do not name it.
  const listUnder = (run: string | undefined): void => {
    if (run && event.runId === undefined) attributeEvent(tables, position, run);
  };
  if (event.type === 'LockAcquired') {
    const { operation, engineVersion } = event.data;
    // A lock that is held by hand names no engine, and is no run.
    const run =
      event.runId ??
      (engineVersion && startPlainRun(tables, event, position, operationName(operation), engineVersion));
    if (run) tables.run(db.replaceInto('run_locks').values({ state, run }));
    listUnder(run);
    const commit = event.runId && commitOf(event.runId);
    if (commit) attributeLock(tables, state, commit);
  } else if (event.type === 'LockReleased' || event.type === 'LockForced') {
    tables.run(db.deleteFrom('run_locks').where('state', '=', state));
    if (holder) endPlainRun(tables, holder, time, event.type === 'LockForced');
    listUnder(holder);
  } else if (makesVersion(event)) {
    const { version, engineVersion } = event.data.written;
    let run = event.runId ?? holder;
    if (run === undefined && event.type === 'StateWritten') {
      run = startPlainRun(tables, event, position, 'write', engineVersion);
      endPlainRun(tables, run, time, false);
    }
    if (run !== undefined) attributeVersion(tables, state, version, run, commitOf(run));
    listUnder(run);
  }
}

export const runsProjection: Projection = {
  revision: 4,
  schema: SCHEMA,
  accompanyingTypes: ['CallStarted', 'CallSucceeded'],
  aliases: { PlanRecorded: ({ digest }: Partial<RecordedPlan>) => digest && aliasOfPlan(digest) },

  onEvent(logged, { tables }) {
    const { event, position } = logged;
    if (isRunEvent(event)) projectRunEvent(tables, event, logged);
    else if (isStateEvent(event)) projectStateEvent(tables, event, position);
  },
};
