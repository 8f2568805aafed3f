import type { Observable } from 'rxjs';

/** The expected revision of a stream that has no events. Revisions count from 0. */
export const NO_STREAM = -1;

/** The most `data` that one append may hold, on every store. */
export const MAX_APPEND_BYTES = 512 * 1024;

/** Streams with this prefix hold encrypted packs, which most readers of the log do not want. */
export const PAYLOAD_STREAM_PREFIX = 'payload-';

/** Orders records by commit. Positive, rising, not consecutive, and particular to one store. */
export type Position = bigint;

export const LOG_START: Position = 0n;

export interface NewRecord {
  /** A UUID. Repeating an append with the same ids and expected revision writes nothing and succeeds. */
  readonly id: string;
  readonly type: string;
  readonly data: Buffer;
  /** The record's link in its stream's hash chain. */
  readonly hash: Buffer;
}

export interface StoredRecord extends NewRecord {
  readonly stream: string;
  readonly revision: number;
  readonly position: Position;
}

export interface StreamRange {
  readonly direction: 'forwards' | 'backwards';
  /** The first revision to return; by default the stream's first, or its last when reading backwards. */
  readonly from?: number;
  readonly limit: number;
}

/** What a reader of the log has no use for. */
export interface LogFilter {
  readonly skipPayloads?: boolean;
  readonly skipTypes?: readonly string[];
}

export interface LogRange extends LogFilter {
  readonly after: Position;
  readonly limit: number;
}

export interface LogPage {
  readonly records: StoredRecord[];
  /** The `after` of the next page; it also moves past skipped records. */
  readonly next: Position;
  /** Whether nothing committed before the read began lies beyond this page. */
  readonly atEnd: boolean;
}

export interface SubscribeOptions extends LogFilter {
  readonly after: Position;
  /** Awaited after a read that advances to the log's end, so that a burst of appends is read in a few pages. */
  readonly rest?: () => Promise<unknown>;
}

/** Wrapped keys. They live beside the log and outside its chain, so they can be replaced and destroyed. */
export interface KeyringStore {
  get(name: string): Promise<Buffer | undefined>;
  /** Stores the value unless the name is taken, and returns whichever value the name then has. */
  putIfAbsent(name: string, value: Buffer): Promise<Buffer>;
  /** Replaces an entry if it still holds `expected`; returns whether it did. */
  replace(name: string, expected: Buffer, value: Buffer): Promise<boolean>;
  destroy(name: string): Promise<void>;
  names(): Promise<string[]>;
}

/**
 * Failures are LedgerErrors: `wrong_revision` (conflict), `append_too_large` (too-large), and
 * `store_unavailable` (unavailable), after which an append may or may not have been committed.
 */
export interface EventStore {
  readonly keyring: KeyringStore;
  /** Atomic, and durable once it resolves. */
  append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<void>;
  /** A stream that does not exist is empty. */
  readStream(stream: string, range: StreamRange): Promise<StoredRecord[]>;
  /** Commit order without gaps: no record ever appears behind a position that was already read. */
  readAll(range: LogRange): Promise<LogPage>;
  /** No record that was committed before the call lies beyond this position, and it divides no append. */
  end(): Promise<Position>;
  /** Every record after a position, then new ones as they commit, each once. It outlasts outages. */
  subscribe(options: SubscribeOptions): Observable<StoredRecord>;
  close(): Promise<void>;
}
