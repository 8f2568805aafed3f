import type { ListedVersion } from '#contract';
import { hasCode, LedgerError } from '#core';

/** One entry of an object's history. */
export interface StoredVersion extends ListedVersion {
  /** 0 where the backend held no state, as after a deletion. */
  readonly size: number;
  /** What its source needs to read it: a version's id in S3, or a file's path. Absent for a deletion. */
  readonly handle?: string;
  /** Set where the next write replaces it, as with S3's version "null". */
  readonly etag?: string;
}

/** All that a source has of one object, which may or may not be a state. */
export interface History {
  readonly location: string;
  /** The object's key, or the file's path. */
  readonly key: string;
  /** The default name of its state. */
  readonly name: string;
  /** Oldest first. */
  readonly versions: readonly StoredVersion[];
  /** Those of its lock file, oldest first. */
  readonly locks: readonly StoredVersion[];
  /** Why it cannot be mirrored, where the listing already tells. */
  readonly obstacle?: LedgerError;
}

export interface SourceSettings {
  /** The most requests under way. */
  readonly concurrency: number;
  /** From `workspaceRoots`. */
  readonly roots: readonly string[];
  readonly stop: AbortSignal;
}

/** A bucket or a directory. It is only ever read. */
export interface Source {
  /** Such as `s3://BUCKET/PREFIX`. */
  readonly url: string;
  histories(): AsyncIterable<History>;
  /** Whether `histories` would list a location. */
  covers(location: string): boolean;
  /** A fresh listing of one location. Undefined when nothing is there. */
  historyAt(location: string): Promise<History | undefined>;
  /** With `length`, only the start of it. */
  read(key: string, version: StoredVersion, length?: number): Promise<Buffer>;
}

const LASTING_CODES = ['not_importable', 'version_archived', 'version_gone', 'source_denied'];

/** Whether a version would fail in the same way at the next try. Any other failure must not be passed over. */
export function isLasting(error: unknown): error is LedgerError {
  return error instanceof LedgerError && (error.kind === 'too-large' || hasCode(error, ...LASTING_CODES));
}

export function changedMeanwhile(): LedgerError {
  return new LedgerError('conflict', 'source_changed', 'It was written while it was being read.', {
    remedy: 'Run the command again.',
  });
}
