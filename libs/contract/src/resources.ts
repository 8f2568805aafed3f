import type { JsonObject, JsonValue } from '#core';
import type { Authorship, ObjectAction } from './states.js';

export interface AtQuery {
  /** A version, a time, or an age such as `2d`. The newest version by default. */
  readonly at?: string;
}

export interface RevealQuery {
  /** Shows secrets. It is closed to readers, and recorded. */
  readonly reveal?: boolean;
}

export interface ResourcesQuery extends AtQuery {
  readonly target?: readonly string[];
  readonly provider?: string;
}

export interface ShowQuery extends AtQuery, RevealQuery {
  /** A target, or `output.NAME`. */
  readonly address: string;
}

export interface DiffQuery extends RevealQuery {
  readonly from: string;
  readonly to: string;
  readonly target?: readonly string[];
}

export interface BlameQuery extends RevealQuery {
  readonly address: string;
  readonly path?: string;
}

export interface SearchQuery extends RevealQuery {
  readonly value: string;
  readonly state?: string;
}

export interface ObjectIdentity {
  readonly address: string;
  /** The key of a deposed object. */
  readonly deposed?: string;
}

export interface ResourceSummary extends ObjectIdentity {
  readonly tainted: boolean;
  readonly mode: 'managed' | 'data';
  readonly type: string;
  readonly provider: string;
  readonly id?: JsonValue;
}

export interface ResourceDetail extends ObjectIdentity {
  readonly version: number;
  readonly tainted: boolean;
  /** Empty for an output, whose one attribute is `value`. */
  readonly provider: string;
  readonly dependencies: readonly string[];
  readonly createBeforeDestroy: boolean;
  readonly attributes: JsonObject;
}

export interface OutputSummary {
  readonly name: string;
  readonly sensitive: boolean;
  readonly value: JsonValue;
}

export interface FieldChange {
  /** A field path; empty when the change concerns the whole object. */
  readonly path: string;
  /** Set when what changed is not an attribute. */
  readonly property?: 'address' | 'tainted' | 'provider' | 'dependencies' | 'createBeforeDestroy';
  readonly before?: JsonValue;
  readonly after?: JsonValue;
}

export interface ObjectDiff extends ObjectIdentity {
  readonly action: ObjectAction;
  readonly changes: readonly FieldChange[];
}

/** The actor of a change that was made outside the engine, and only taken into state by a later write. */
export const OUTSIDE_ACTOR = '(outside change)';

export interface BlameEntry extends Authorship, ObjectIdentity, FieldChange {
  readonly action: ObjectAction;
  /** Set for absorbed drift: its finding, and the window in which the change was made. */
  readonly outside?: { readonly finding: number; readonly since?: string; readonly until: string };
}

export interface SearchHit extends ObjectIdentity {
  readonly state: string;
  readonly path: string;
  readonly firstVersion: number;
  readonly lastVersion: number;
  /** Whether the value is still there. */
  readonly current: boolean;
}

export interface AttributeHistoryQuery {
  /** One resource instance. */
  readonly address: string;
  /** The name of a top-level attribute. */
  readonly attribute: string;
}

export interface AttributeValue {
  /** A version in which the object changed and had this value. */
  readonly version: number;
  /** Unredacted, as the state file holds it: a dynamic value is `{value, type}`. */
  readonly value: JsonValue;
}
