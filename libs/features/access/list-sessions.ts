import { sql } from 'kysely';
import { cursorNumber, mapPage, pageOf, type Paging, type QueryOptions } from '#bus';
import type { Page, SessionSummary } from '#contract';
import { grantsOf, mayEverywhere } from '#core';
import type { Reader } from '#redaction';
import { fromJson, partitionOfCategory, partitionsNamed } from '#store';
import { normalEmail } from './domain/email.js';
import { SESSION_CATEGORY } from './domain/sessions.js';
import { ADMIN_ACTOR } from './domain/tokens.js';
import { db } from './tables.js';
import { activeTokens } from './tokens.js';

const ORIGIN_TOKEN = sql<string | null>`session ->> '$.origin.token'`;

export const OF_SESSIONS: QueryOptions = {
  concerns: () => partitionsNamed(partitionOfCategory(SESSION_CATEGORY)),
};

/** Those in force, newest first. A token has none of its own, even if it is named like a person. */
export async function listSessions(
  reader: Reader,
  query: { readonly actor?: string } & Paging,
): Promise<Page<SessionSummary>> {
  const { caller, tables, now } = reader;
  const seesAll = mayEverywhere(caller, 'administer');
  if (!seesAll && !caller.session) return { items: [], nextCursor: null };
  let sessions = db
    .selectFrom('sessions')
    .selectAll()
    .where('expires_at', '>', now.toISOString())
    .where('position', '<', cursorNumber(query) || Number.MAX_SAFE_INTEGER)
    .where((row) =>
      row.or([row('parent', 'is', null), row('parent', 'in', db.selectFrom('sessions').select('id'))]),
    );
  if (!seesAll) sessions = sessions.where('actor', '=', caller.actor).where(ORIGIN_TOKEN, 'is', null);
  if (query.actor !== undefined) sessions = sessions.where('actor', '=', normalEmail(query.actor));
  const tokens = (await reader.inspect(activeTokens)).map(({ hash }) => hash);
  sessions = sessions.where(
    sql<boolean>`(${ORIGIN_TOKEN} IS NULL OR actor = ${ADMIN_ACTOR} OR ${ORIGIN_TOKEN} IN (SELECT value FROM json_each(${JSON.stringify(tokens)})))`,
  );
  const rows = tables.all(sessions.orderBy('position', 'desc').limit(query.limit + 1));
  return mapPage(
    pageOf(rows, query, ({ position }) => position),
    ({ id, session: stored }) => {
      const session = fromJson(stored);
      const { actor, client, who, createdAt, expiresAt } = session;
      const current = id === (caller.session?.id ?? caller.engineLogin);
      return { id, actor, client, who, grants: grantsOf(session), createdAt, expiresAt, current };
    },
  );
}
