import type { Generated } from 'kysely';
import { queryBuilder, type Json } from './query-builder.js';

/** What the runtime itself keeps among the read models. */
export const RUNTIME_SCHEMA = `
  CREATE TABLE checkpoint (
    epoch TEXT NOT NULL, position INTEGER NOT NULL, stream TEXT, revision INTEGER, event_id TEXT
  );
  CREATE TABLE partitions (
    number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, last INTEGER NOT NULL,
    erased_at INTEGER NOT NULL DEFAULT 0, heavy INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE streams (stream TEXT PRIMARY KEY, partition TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE aliases (
    alias TEXT NOT NULL, partition TEXT NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (alias, partition)
  ) WITHOUT ROWID;
  CREATE TABLE spans (
    partition TEXT NOT NULL, last INTEGER NOT NULL, stream TEXT NOT NULL, revision INTEGER NOT NULL, count INTEGER NOT NULL,
    types TEXT, PRIMARY KEY (partition, last)
  ) WITHOUT ROWID;
  CREATE TABLE progress (
    partition TEXT NOT NULL, consumer TEXT NOT NULL, position INTEGER NOT NULL DEFAULT 0,
    claim TEXT, claimed_at INTEGER, failure TEXT, PRIMARY KEY (partition, consumer)
  ) WITHOUT ROWID;
  CREATE INDEX failed_progress ON progress (partition) WHERE failure IS NOT NULL;
  CREATE TABLE messages (partition TEXT NOT NULL, message TEXT NOT NULL, PRIMARY KEY (partition, message)) WITHOUT ROWID;
  CREATE TABLE damage (state TEXT NOT NULL, stream TEXT NOT NULL, revision INTEGER NOT NULL, message TEXT NOT NULL);
`;

export interface CheckpointRow {
  /** Changes when the file is emptied or a state is purged, which outdates anything cached from it. */
  epoch: string;
  /** How far the log is indexed. */
  position: number;
  stream: string | null;
  revision: number | null;
  event_id: string | null;
}

/** Events of one stream that follow one another in their partition. */
export interface Span {
  partition: string;
  /** The position of the last. */
  last: number;
  stream: string;
  /** Of the first. */
  revision: number;
  count: number;
  /** Of its events, each once. Null when not all are known. */
  types: Json<string[]> | null;
}

/** Why a state is set aside. It holds no value. */
export interface Failure {
  readonly since: string;
  readonly reason: string;
}

/** What one partition's projection asks of another's. */
export interface Message {
  readonly type: string;
  readonly subject: string;
}

export interface RuntimeTables {
  checkpoint: CheckpointRow;
  partitions: {
    /** In the order of the log, and so the same on every server. */
    number: Generated<number>;
    name: string;
    /** The position of its newest event. */
    last: number;
    /** The position of its last purge. */
    erased_at: Generated<number>;
    heavy: Generated<number>;
  };
  streams: { stream: string; partition: string };
  aliases: { alias: string; partition: string; position: number };
  spans: Span;
  progress: {
    partition: string;
    consumer: string;
    position: Generated<number>;
    /** Who has committed a part of an event's rows. While it is set, the partition's rows are not read. */
    claim: string | null;
    claimed_at: number | null;
    failure: Json<Failure> | null;
  };
  messages: { partition: string; message: Json<Message> };
  damage: { state: string; stream: string; revision: number; message: string };
  sqlite_schema: { type: string; name: string };
}

export const db = queryBuilder<RuntimeTables>();
