import {
  categoryOf,
  type DomainEvent,
  type JsonValue,
  type PayloadRef,
  type Recorded,
  type StreamFormat,
} from '#core';
import { describeList, type Derived, type DerivedList } from '#features/states';
import type { FieldPath, WriteOnlyValues } from '#terraform';

/** How one object differed from what was expected of it. Its kind is judged on read, by `judgeDrift`. */
export interface Observation {
  readonly address: string;
  readonly type: string;
  readonly before: JsonValue;
  /** Null when the object is gone. */
  readonly after: JsonValue;
  readonly beforeMarks: readonly FieldPath[];
  readonly afterMarks: readonly FieldPath[];
  /** The name is that of the stored format. */
  readonly unreadables: WriteOnlyValues;
  /** Where differences do not matter. Only those that fit one are kept. */
  readonly harmless?: readonly HarmlessPath[];
  /** Nothing changed outside, and `before` is what the configuration keeps asking for: only a normal plan can see it. */
  readonly planned?: boolean;
  /** The attributes that an apply set, and that its read-back showed to differ in the same way. */
  readonly recurring?: readonly string[];
}

export interface HarmlessPath {
  /** A path pattern. */
  readonly path: string;
  readonly kind: 'computed' | 'ignored';
}

/** A change to a real attribute that state lacks: by the apply that wrote a version, or that of a finding which has ended. */
export type BaselineCause = { readonly before: JsonValue; readonly after: JsonValue } & (
  { readonly version: number } | { readonly finding: number }
);

/** What is expected of an object where that is not what its state holds. */
export interface Baseline {
  /** Each holds only while state has `stored` there. */
  readonly attributes: readonly {
    readonly name: string;
    readonly stored: JsonValue;
    readonly value: JsonValue;
    /** For blame. Oldest first. */
    readonly causes: readonly BaselineCause[];
  }[];
  /** The attributes that the last apply set to `wanted`, and read back as something else. */
  readonly unsettled: readonly {
    readonly name: string;
    readonly wanted: JsonValue;
    readonly read: JsonValue;
  }[];
  /** Its deletion was accepted, while state still has the object with this id. */
  readonly gone?: { readonly id: JsonValue; readonly finding: number };
  readonly marks: readonly FieldPath[];
}

export interface BaselineItem extends Baseline {
  readonly address: string;
}

export interface DetectedDrift extends Observation {
  readonly id: number;
  /** A keyed fingerprint that is equal for repeats. */
  readonly signature: string;
  /** A version whose apply was not read back, and changed this object or one that depends on it. */
  readonly sideEffectOf?: number;
}

export type FindingEnding = 'reverted' | 'absorbed' | 'superseded' | 'accepted';

export interface EndedDrift {
  readonly id: number;
  readonly address: string;
  readonly how: FindingEnding;
  /** A version took a real change into state, which does not end its finding. */
  readonly staysOpen?: boolean;
}

export interface DriftCheck extends Derived {
  /** A JSON list of the addresses that were looked at; absent when all were. */
  readonly looked?: PayloadRef;
  /** Whether the plan compared objects with the configuration too. */
  readonly normal: boolean;
  /** Release 0.1.0 marked the end of a successful apply with this, the plan's JSON. It looked at nothing. */
  readonly applied?: PayloadRef;
}

export type DriftEvent =
  | DomainEvent<'DriftChecked', DriftCheck>
  /** Its items are DetectedDrift. `real` is as judged at the time, for alerts. */
  | DomainEvent<'DriftDetected', DerivedList & { readonly real: boolean }>
  /** Their items are EndedDrift. */
  | DomainEvent<'DriftResolved' | 'DriftAbsorbed', DerivedList>
  | DomainEvent<'DriftAccepted', DerivedList & { readonly note: PayloadRef }>
  /** Its items are BaselineItem. Each replaces the object's last. */
  | DomainEvent<'BaselinesSet', DerivedList>;

export const DRIFT_EVENT_TYPES: readonly DriftEvent['type'][] = [
  'DriftChecked',
  'DriftDetected',
  'DriftResolved',
  'DriftAbsorbed',
  'DriftAccepted',
];

export function isDriftEvent(event: Recorded): event is Recorded<DriftEvent> & { readonly state: string } {
  return categoryOf(event.stream) === 'drift';
}

export const driftFormat: StreamFormat = {
  category: 'drift',
  packs: ({ type }) => type === 'DriftChecked',
  describe({ type, data }: DriftEvent) {
    if (type === 'DriftChecked')
      return { at: data.at, version: data.version, complete: data.looked === undefined };
    return describeList(data, { real: type === 'DriftDetected' ? data.real : undefined });
  },
};
