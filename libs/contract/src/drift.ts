import type { FieldChange } from './resources.js';

/** `changed` and `deleted` are real. The others are shown and labelled, and fail no check. */
export type DriftKind = 'changed' | 'deleted' | 'order-only' | 'placeholder' | 'formatting';

/** `superseded`: the object changed again, so that neither the old value nor the drifted one stands. */
export type DriftEnding = 'reverted' | 'absorbed' | 'superseded';

export interface DriftQuery {
  /** Also findings that have ended. */
  readonly all?: boolean;
  readonly target?: readonly string[];
  /** Only findings that this run, or a later one, has seen. */
  readonly run?: string;
}

/** `before` is the value in state, `after` the one found. */
export interface DriftedAttribute extends FieldChange {
  readonly kind: DriftKind;
}

export interface DriftFinding {
  /** Counts 1, 2, 3… per state. */
  readonly id: number;
  readonly address: string;
  readonly kind: DriftKind;
  readonly real: boolean;
  readonly attributes: readonly DriftedAttribute[];
  /** The change was made between `lastClean` and `firstSeen`. */
  readonly lastClean?: string;
  readonly firstSeen: string;
  readonly lastSeen: string;
  /** The run that first saw it. */
  readonly runId: string;
  readonly ended?: {
    readonly how: DriftEnding;
    readonly time: string;
    readonly version?: number;
    readonly runId?: string;
  };
  /** The same diff came back after a successful apply. */
  readonly perpetual: boolean;
  /** For a perpetual diff: the lines for tfledger.yaml, or for the resource, that would cure it. */
  readonly cure?: string;
}
