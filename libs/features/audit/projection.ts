import { stringifyJson, type PayloadRef } from '#core';
import { isStateEvent, type StateProjection } from '#features/states';
import { precompiled, toJson } from '#store';
import { db, SCHEMA, type LogRow } from './tables.js';

const insertEvent = precompiled(
  ({ position, stream, revision, type, time, actor, state, run_id, of_run, data, note }: LogRow) =>
    db
      .replaceInto('log')
      .values({ position, stream, revision, type, time, actor, state, run_id, of_run, data, note }),
);

export const logProjection: StateProjection = {
  revision: 1,
  schema: SCHEMA,
  outlastsPurge: ['log'],

  onEvent({ event, position }, { tables, ledger }) {
    const { stream, revision, type, time, actor, state = null, runId = null } = event;
    const { note } = event.data as { note?: PayloadRef };
    const data = stringifyJson(ledger.formats.describe(event));
    tables.run(
      insertEvent({
        position,
        stream,
        revision,
        type,
        time,
        actor,
        state,
        run_id: runId,
        of_run: runId,
        data,
        note: note ? toJson(note) : null,
      }),
    );
    // Another process may still have the key, and so may the store if the purge was interrupted.
    if (isStateEvent(event) && event.type === 'StatePurged')
      tables.run(db.updateTable('log').set({ note: null }).where('state', '=', event.state));
  },
};
