import { isStateEvent } from '#features/states';
import { toJson, type Projection } from '#store';
import { db, SCHEMA } from './tables.js';

export const recoveriesProjection: Projection = {
  revision: 1,
  schema: SCHEMA,

  onEvent({ event, position }, { tables }) {
    if (!isStateEvent(event) || event.type !== 'RecoveryReported') return;
    tables.run(
      db
        .insertInto('recoveries')
        .values({ position, state: event.state, run: event.runId ?? '', event: toJson(event) }),
    );
  },
};
