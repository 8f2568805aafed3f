import type { Recorded } from '#core';
import type { VersionEvent } from '#domain';
import type { Ledger } from '#ledger';
import type { Document } from '#store';
import type { ObjectChange, ReadableState } from '#terraform';
import type { Sql } from './sql.js';

export interface ProjectionContext {
  readonly sql: Sql;
  readonly ledger: Ledger;
  /** Await this in every long loop: it lets the server answer requests. */
  readonly breathe: () => Promise<void> | undefined;
}

export interface LoggedEvent {
  readonly event: Recorded;
  readonly position: number;
  /** The stream's head, when the event ends an append to a stream that stores one. */
  readonly head: unknown;
}

/** A readable version, and how it differs from the last one. Outputs count as objects: see `outputEntries`. */
export interface VersionStep {
  readonly event: Recorded<VersionEvent>;
  readonly state: string;
  readonly version: number;
  readonly document: Document;
  readonly before?: ReadableState;
  readonly after: ReadableState;
  readonly changes: readonly ObjectChange[];
}

/**
 * A read model. It is a function of the log alone, and holds no attribute value in clear. Rows that
 * belong to a state name it in a column called `state`, by which a purge removes them.
 */
export interface Projection {
  readonly schema: string;
  /** Raise it when the same log would give other rows; that, like a new schema, rebuilds the read models. */
  readonly revision: number;
  readonly onEvent?: (logged: LoggedEvent, context: ProjectionContext) => void | Promise<void>;
  /** Follows `onEvent` for the event that made the version. */
  readonly onVersion?: (step: VersionStep, context: ProjectionContext) => void | Promise<void>;
}
