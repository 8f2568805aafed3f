import type { QueryOptions } from '#bus';
import type { SqlQuery, UnreadTables } from '#contract';
import { scopesWith } from '#core';
import { DRIFT_REACTOR } from '#features/drift';
import { timeAcrossStates } from '#features/history';
import { SECRETS_REACTOR } from '#features/secrets';
import type { Reader } from '#redaction';
import { resultStream } from './result-stream.js';
import { sqlOf } from './sql-of.js';
import { viewsOfScope } from './state-view.js';
import { TableSource } from './table-source.js';

const MAX_NAMED_STATES = 20;
const NOT_WHOLE = 'It is set aside or damaged, or inherits secrets from a state that is.';

/** A statement cannot read a table without having its name in it. */
export function reactorsFor(sql: string): NonNullable<QueryOptions['waitsFor']> {
  return [
    ...(/drift|changes/i.test(sql) ? [DRIFT_REACTOR] : []),
    ...(/secrets/i.test(sql) ? [SECRETS_REACTOR] : []),
  ];
}

function unreadOf(reader: Reader, { failures, gaps }: TableSource): UnreadTables | undefined {
  const all = [...new Set([...reader.unread, ...failures.keys(), ...gaps.keys()])].sort();
  const states = all.slice(0, MAX_NAMED_STATES);
  const reasons = states.map((state) => failures.get(state) ?? gaps.get(state) ?? NOT_WHOLE);
  return all.length > 0 ? { count: all.length, states, reasons } : undefined;
}

export async function runQuery(
  reader: Reader,
  { sql, at, scope }: SqlQuery,
): Promise<AsyncIterable<Uint8Array>> {
  const time = timeAcrossStates(at, reader.now);
  const { queries, cache } = await reader.inspect(sqlOf);
  const source = new TableSource(await viewsOfScope(reader, scope?.normalize('NFC'), time), sql, cache);
  const database = JSON.stringify([scopesWith(reader.caller, 'query'), scope, time !== undefined]);
  const { stream, done } = await resultStream(queries.run({ sql, database }, source, reader.abandoned), () =>
    unreadOf(reader, source),
  );
  reader.keepUntil(done);
  return stream;
}
