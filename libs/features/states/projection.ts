import { precompiled, toJson, type Tables } from '#store';
import { isStateEvent, makesVersion } from './domain/events.js';
import type { StateHead } from './domain/head.js';
import { isOutput } from './entries.js';
import { db, SCHEMA } from './tables.js';
import type { StateProjection } from './version-steps.js';

const addState = precompiled(({ state }: { state: string }) =>
  db.insertInto('states').orIgnore().values({ state }),
);

export const statesProjection: StateProjection = {
  revision: 1,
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
    } else if (makesVersion(event)) {
      const { version, digest } = event.data.written;
      const time = (event.type === 'StateImported' ? event.data.fileTime : undefined) ?? event.time;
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
