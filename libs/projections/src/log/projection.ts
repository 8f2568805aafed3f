import { stringifyJson } from '#core';
import type { Projection } from '../engine/projection.js';
import { describeEvent } from './describe.js';

export const logProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE log (
      position INTEGER PRIMARY KEY, stream TEXT NOT NULL, revision INTEGER NOT NULL, type TEXT NOT NULL,
      time TEXT NOT NULL, actor TEXT NOT NULL, state TEXT, run_id TEXT, data TEXT NOT NULL, note TEXT
    );
    CREATE INDEX log_by_state ON log (state);
    CREATE INDEX log_by_run ON log (run_id) WHERE run_id IS NOT NULL;
  `,

  onEvent({ event, position }, { sql }) {
    const { stream, revision, type, time, actor, state, runId, data } = event;
    const note = 'note' in data ? JSON.stringify(data.note) : undefined;
    sql.run(
      'INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[
        position,
        stream,
        revision,
        type,
        time,
        actor,
        state,
        runId,
        stringifyJson(describeEvent(event)),
        note,
      ],
    );
  },
};
