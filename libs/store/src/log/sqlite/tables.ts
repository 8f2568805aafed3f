import type { Generated } from 'kysely';
import { queryBuilder } from '../../runtime/query-builder.js';
import { STORE_FORMAT } from '../errors.js';

// `data` comes last so that SQLite reaches the other columns without following its overflow pages.
export const SCHEMA = `
  CREATE TABLE streams (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE) STRICT;
  CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    stream INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    id BLOB NOT NULL,
    type TEXT NOT NULL,
    hash BLOB NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (stream, revision)
  ) STRICT;
  CREATE TABLE keyring (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT, WITHOUT ROWID;
  PRAGMA user_version = ${STORE_FORMAT};
`;

export interface LogTables {
  streams: { id: Generated<number>; name: string };
  events: {
    position: Generated<number>;
    stream: number;
    revision: number;
    id: Buffer;
    type: string;
    hash: Buffer;
    data: Buffer;
  };
}

export const log = queryBuilder<LogTables>();
