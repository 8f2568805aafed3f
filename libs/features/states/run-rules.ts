import type { Principal } from '#core';
import type { Ledger } from '#store';
import type { StateEvent } from './domain/events.js';
import type { StateHead } from './domain/head.js';
import type { Draft, WriteStanding } from './domain/writing.js';
import type { Caller } from './state-streams.js';

/** A decision on a state, as the features above this one see it. */
export interface StateDecision {
  readonly ledger: Ledger;
  readonly name: string;
  readonly head: StateHead;
  readonly caller: Caller;
}

/** What recorded runs, their recovery and their review add to locking and writing. They build on states, so they are passed in. */
export interface RunRules {
  /** Fails if the run must not take the free lock. Returns the runs in `head.runLocks` that no longer matter. */
  admitRun(decision: StateDecision, runId: string): Promise<string[]>;
  judgeWrite(decision: StateDecision, caller: Principal): Promise<WriteStanding>;
  /** Adds what the writing run's plan tells of a new version. */
  annotate(decision: StateDecision, draft: Draft): Promise<Draft>;
  /** The events that go into the same append as an accepted write. */
  accompany(decision: StateDecision, draft: Draft): Promise<StateEvent[]>;
}
