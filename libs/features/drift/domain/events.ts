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
  readonly unreadables: WriteOnlyValues;
  /** State already holds `after`, and `before` is what the configuration wants: only a normal plan can see it. */
  readonly planned?: boolean;
  /** Set when the last apply dealt with the same diff: the attributes that it set. */
  readonly recurring?: readonly string[];
}

export interface DetectedDrift extends Observation {
  readonly id: number;
  /** A keyed fingerprint that is equal for repeats. */
  readonly signature: string;
}

export type FindingEnding = 'reverted' | 'absorbed' | 'superseded';

export interface EndedDrift {
  readonly id: number;
  readonly address: string;
  readonly how: FindingEnding;
}

export interface DriftCheck extends Derived {
  /** A JSON list of the addresses that were looked at; absent when all were. */
  readonly looked?: PayloadRef;
  /** Whether the plan compared objects with the configuration too. */
  readonly normal: boolean;
  /** Set for the end of a successful apply, which leaves what it looked at as state has it: the plan's JSON. */
  readonly applied?: PayloadRef;
}

export type DriftEvent =
  | DomainEvent<'DriftChecked', DriftCheck>
  /** Its items are DetectedDrift. `real` is as judged at the time, for alerts. */
  | DomainEvent<'DriftDetected', DerivedList & { readonly real: boolean }>
  /** Their items are EndedDrift. */
  | DomainEvent<'DriftResolved' | 'DriftAbsorbed', DerivedList>;

export const DRIFT_EVENT_TYPES: readonly DriftEvent['type'][] = [
  'DriftChecked',
  'DriftDetected',
  'DriftResolved',
  'DriftAbsorbed',
];

export function isDriftEvent(event: Recorded): event is Recorded<DriftEvent> & { readonly state: string } {
  return categoryOf(event.stream) === 'drift';
}

export const driftFormat: StreamFormat = {
  category: 'drift',
  describe({ type, data }: DriftEvent) {
    if (type === 'DriftChecked')
      return { at: data.at, version: data.version, complete: data.looked === undefined };
    return describeList(data, { real: type === 'DriftDetected' ? data.real : undefined });
  },
};
