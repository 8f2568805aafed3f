import { fromJson, precompiled, toJson, type Tables } from '#store';
import { isStateEvent, makesVersion } from './domain/events.js';
import type { StateHead } from './domain/head.js';
import type { MatchedCopy } from './domain/mirror-events.js';
import { isOutput } from './entries.js';
import { db, SCHEMA } from './tables.js';
import type { StateProjection } from './version-steps.js';

const addState = precompiled(({ state }: { state: string }) =>
  db.insertInto('states').orIgnore().values({ state }),
);

/** A pull tells neither when a version was written nor under which lock. The backend's history may, later. */
function addWhatWasListed(
  tables: Tables,
  state: string,
  { copy, version, who, operation }: MatchedCopy,
): void {
  const thisVersion = { state, version: version ?? 0 };
  const row = tables.get(
    db
      .selectFrom('versions')
      .select('event')
      .where((one) => one.and(thisVersion)),
  );
  const event = row && fromJson(row.event);
  if (!copy.listed || !event?.data.copy || event.data.copy.listed) return;
  const data = { who, operation, ...event.data, copy: { ...event.data.copy, listed: copy.listed } };
  const known = { time: copy.listed.time, event: toJson({ ...event, data } as typeof event) };
  tables.run(
    db
      .updateTable('versions')
      .set(known)
      .where((one) => one.and(thisVersion)),
  );
}

export const statesProjection: StateProjection = {
  revision: 2,
  schema: SCHEMA,
  outlastsPurge: ['states'],

  onEvent({ event, position, head }, { tables }) {
    if (event.state === undefined) return;
    const { state } = event;
    tables.run(addState({ state }));
    if (!isStateEvent(event)) return;
    const thisState = db.updateTable('states').where('state', '=', state);
    if (head) tables.run(thisState.set({ head: toJson(head as StateHead) }));
    if (event.type === 'LockAcquired') {
      tables.run(thisState.set({ lock_commit: null }));
    } else if (event.type === 'StatePurged') {
      tables.run(thisState.set({ has_runs: 0 }));
    } else if (event.type === 'WriteRejected') {
      tables.run(
        db.insertInto('rejected_writes').values({ state, number: event.data.number, event: toJson(event) }),
      );
    } else if (event.type === 'StateDeleted') {
      const newest = db
        .updateTable('versions')
        .where((row) => row.and({ state, version: event.data.version }));
      tables.run(newest.set({ deleted_at: event.data.copy?.listed?.time ?? event.time }));
    } else if (event.type === 'UnapprovedWriteFound') {
      const flagged = db
        .updateTable('versions')
        .where((row) => row.and({ state, version: event.data.version }));
      tables.run(flagged.set({ flagged_at: event.time }));
    } else if (event.type === 'CopyMatched') {
      addWhatWasListed(tables, state, event.data);
    } else if (makesVersion(event)) {
      const { version, digest } = event.data.written;
      const time =
        (event.type === 'StateImported' ? event.data.fileTime : event.data.copy?.listed?.time) ?? event.time;
      tables.run(
        db.insertInto('versions').values({ position, state, version, time, digest, event: toJson(event) }),
      );
    }
  },

  onVersion({ state, version, after, changes }, { tables }) {
    const counts = { created: 0, updated: 0, moved: 0, removed: 0 };
    const ofObjects = changes.filter((change) => !isOutput(change.after ?? change.before));
    for (const { kind } of ofObjects) counts[kind]++;
    tables.run(
      db
        .updateTable('versions')
        .set({
          objects: after.entries.length,
          changes: toJson(counts),
          output_changes: changes.length - ofObjects.length,
        })
        .where((row) => row.and({ state, version })),
    );
  },
};

/** Says that a state has a run, which lists it before it has a version. For the projection of runs. */
export function noteRun(tables: Tables, state: string): void {
  tables.run(db.updateTable('states').set({ has_runs: 1 }).where('state', '=', state));
}

/** Says which run made a version. For the projection of runs. */
export function attributeVersion(
  tables: Tables,
  state: string,
  version: number,
  run: string,
  commit: string | undefined,
): void {
  tables.run(
    db
      .updateTable('versions')
      .set({ run, git_commit: commit })
      .where((row) => row.and({ state, version })),
  );
}

/** Says which commit the plan of the run that holds a state's lock was made from. */
export function attributeLock(tables: Tables, state: string, commit: string): void {
  tables.run(db.updateTable('states').set({ lock_commit: commit }).where('state', '=', state));
}
