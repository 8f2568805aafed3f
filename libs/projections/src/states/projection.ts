import type { ObjectAction } from '#contract';
import type { DocumentRef, Recorded } from '#core';
import { isStateEvent, makesVersion, type VersionEvent, type WriteRejected } from '#domain';
import type { Projection } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { isOutput } from '../objects/entries.js';

function addVersion(sql: Sql, event: Recorded<VersionEvent>, position: number): void {
  const { written } = event.data;
  const time = (event.type === 'StateImported' ? event.data.fileTime : undefined) ?? event.time;
  sql.run(
    'INSERT INTO versions (position, state, version, time, digest, event) VALUES (?, ?, ?, ?, ?, ?)',
    position,
    event.state,
    written.version,
    time,
    written.digest,
    JSON.stringify(event),
  );
}

function addRejection(sql: Sql, event: Recorded<WriteRejected>): void {
  sql.run(
    'INSERT INTO rejected_writes VALUES (?, ?, ?)',
    event.state,
    event.data.number,
    JSON.stringify(event),
  );
}

export function lastProjectedDocument(
  sql: Sql,
  state: string,
  upToVersion = Number.MAX_SAFE_INTEGER,
): DocumentRef | undefined {
  const [document] = sql.column<string>(
    `SELECT event -> '$.data.written.document' FROM versions
     WHERE state = ? AND version <= ? AND objects IS NOT NULL ORDER BY version DESC LIMIT 1`,
    state,
    upToVersion,
  );
  return document === undefined ? undefined : (JSON.parse(document) as DocumentRef);
}

export const statesProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE states (state TEXT PRIMARY KEY, head TEXT NOT NULL DEFAULT '{}') WITHOUT ROWID;
    CREATE TABLE streams (stream TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE versions (
      position INTEGER PRIMARY KEY, state TEXT NOT NULL, version INTEGER NOT NULL, time TEXT NOT NULL,
      digest TEXT NOT NULL, event TEXT NOT NULL, objects INTEGER, changes TEXT, UNIQUE (state, version)
    );
    CREATE INDEX versions_by_digest ON versions (digest);
    CREATE TABLE rejected_writes (state TEXT NOT NULL, number INTEGER NOT NULL, event TEXT NOT NULL, UNIQUE (state, number));
  `,

  onEvent({ event, position, head }, { sql }) {
    if (event.state === undefined) return;
    sql.run('INSERT OR IGNORE INTO states (state) VALUES (?)', event.state);
    sql.run('INSERT OR IGNORE INTO streams VALUES (?, ?)', event.stream, event.state);
    if (!isStateEvent(event)) return;
    if (head) sql.run('UPDATE states SET head = ? WHERE state = ?', JSON.stringify(head), event.state);
    if (makesVersion(event)) addVersion(sql, event, position);
    else if (event.type === 'WriteRejected') addRejection(sql, event);
  },

  onVersion({ state, version, after, changes }, { sql }) {
    const counts: Record<ObjectAction, number> = { created: 0, updated: 0, moved: 0, removed: 0 };
    for (const change of changes) if (!isOutput(change.after ?? change.before)) counts[change.kind]++;
    sql.run(
      'UPDATE versions SET objects = ?, changes = ? WHERE state = ? AND version = ?',
      after.entries.length,
      JSON.stringify(counts),
      state,
      version,
    );
  },
};
