import type { ExactNumber } from '#core';
import type { UnreadStates } from './common.js';

export interface SqlQuery {
  /** One SELECT, in SQLite's dialect. */
  readonly sql: string;
  /** A time, or an age such as `2d`: every table is as it was then. */
  readonly at?: string;
  /** A glob over state names. Every state in the token's scope by default. */
  readonly scope?: string;
}

/** JSON comes as text, as SQLite has it, and a blob as hex. */
export type QueryCell = string | number | ExactNumber | null;

/** By column name. A name that repeats gets `:1`, `:2` and so on. */
export type QueryRow = Readonly<Record<string, QueryCell>>;

export interface UnreadTables extends UnreadStates {
  /** Why, for each of `states`. */
  readonly reasons: readonly string[];
}

/**
 * It is sent as it is made, a row to a line. If the statement fails after the first rows, the last line is
 * `],"error":{"kind","code","detail","remedy"}`, and the JSON is left open, so that no parser takes a part for the whole.
 */
export interface QueryResult {
  readonly columns: readonly string[];
  readonly rows: readonly QueryRow[];
  /** The rows may lack these states' part. */
  readonly unread?: UnreadTables;
}
