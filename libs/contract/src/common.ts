import type { JsonValue } from '#core';

/** One page of a list. Pass `nextCursor` as `cursor` for the next; a page may be empty before the last. */
export interface Page<Item> {
  readonly items: Item[];
  readonly nextCursor: string | null;
  readonly unread?: UnreadStates;
}

/** States that an answer would cover, but that are set aside, damaged or still being read. It may lack their part. */
export interface UnreadStates {
  readonly count: number;
  /** The first 20, by name. */
  readonly states: readonly string[];
}

/** The body of every error, as `application/problem+json`. */
export interface Problem {
  readonly title: string;
  readonly status: number;
  /** Stable: match on this. */
  readonly code: string;
  readonly detail: string;
  readonly remedy?: string;
}

export interface Health {
  readonly status: 'ok';
  /** Differs between server processes. */
  readonly instance: string;
}

/** Stands in for a secret, or for the secret part of a string. */
export const REDACTED = '(sensitive)';

export interface AtQuery {
  /** A version, a time, or an age such as `2d`. The newest version by default. */
  readonly at?: string;
}

export interface RevealQuery {
  /** Shows secrets. It is closed to readers, and recorded. */
  readonly reveal?: boolean;
}

export interface ObjectIdentity {
  readonly address: string;
  /** The key of a deposed object. */
  readonly deposed?: string;
}

export interface FieldChange {
  /** A field path; empty when the change concerns the whole object. */
  readonly path: string;
  /** Set when what changed is not an attribute. */
  readonly property?: 'address' | 'tainted' | 'provider' | 'dependencies' | 'createBeforeDestroy';
  readonly before?: JsonValue;
  readonly after?: JsonValue;
}

/** The actor of a version that was written to another backend, and not by a recorded run. */
export const OUTSIDE_WRITER = '(outside write)';

/** Who made a version, and how. */
export interface Authorship {
  readonly version: number;
  /** For an import, the file's time. */
  readonly time: string;
  readonly actor: string;
  /** For an outside write to a mirrored state. Without `timeKnown`, `time` is when it was found. */
  readonly copied?: { readonly by: string; readonly timeKnown: boolean };
  readonly who?: string;
  /** The lock's operation, such as `apply` or `state-mv`. */
  readonly operation?: string;
  readonly runId?: string;
  /** The git commit that the run's plan was made from. */
  readonly commit?: string;
}

export type ObjectAction = 'created' | 'updated' | 'moved' | 'removed';
