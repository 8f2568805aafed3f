import { sql } from 'kysely';
import { categoryOf } from '#core';
import { toJson, type Projection } from '#store';
import { SESSION_CATEGORY, sessionStream, type SessionHead } from './domain/sessions.js';
import { db, SCHEMA } from './tables.js';

export const sessionsProjection: Projection = {
  revision: 1,
  schema: SCHEMA,

  onEvent({ event, position, head }, { tables }) {
    const stored = categoryOf(event.stream) === SESSION_CATEGORY && (head as SessionHead).session;
    if (!stored) return;
    const id = event.stream.slice(sessionStream('').length);
    const { hash, ...session } = stored;
    const { actor, parent = null, expiresAt, ended } = session;
    const row = { position, id, actor, parent, expires_at: expiresAt, session: toJson(session) };
    if (ended === 'revoked') {
      const isSignedInByIt = sql<boolean>`${id} IN (SELECT value FROM json_each(session, '$.origin.sessions'))`;
      tables.run(db.deleteFrom('sessions').where(isSignedInByIt));
    }
    if (ended) tables.run(db.deleteFrom('sessions').where('id', '=', id));
    else if (hash !== undefined) tables.run(db.replaceInto('sessions').values(row));
  },
};
