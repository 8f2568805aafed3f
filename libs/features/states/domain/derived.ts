import type { Aggregate, DomainEvent, PayloadRef } from '#core';
import type { ObjectName } from './events.js';

export interface EventName {
  readonly stream: string;
  readonly revision: number;
}

/** The data of an event that a reactor made from another. */
export interface Derived {
  readonly source: EventName;
  /** When the source happened, which may be long before the reactor got to it. */
  readonly at: string;
  /** The state's version then. */
  readonly version: number;
}

/** A derived event about several objects. `items` is the whole list, as JSON; `first` is for the log. */
export interface DerivedList extends Derived {
  readonly count: number;
  readonly first: readonly ObjectName[];
  readonly items: PayloadRef;
}

/** The head is the last source that was dealt with, so that no server deals with it or an earlier one again. */
export const derivedAggregate: Aggregate<EventName | null, DomainEvent<string, Derived>> = {
  initial: null,
  evolve: (_head, event) => event.data.source,
  loading: 'tail',
};

/** What the log shows of a list of objects. */
export function describeList({ at, version, count, first }: DerivedList, more?: object): object {
  return { at, version, ...more, count, objects: first };
}
