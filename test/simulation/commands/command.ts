import type { Principal } from '#core';
import type { RunModel } from '../model/run-model.js';
import type { Change, Moment, StateModel } from '../model/state-model.js';
import type { Services } from '../world/server.js';

export interface Sender {
  readonly actor: string;
  readonly run?: { readonly token: string; readonly model: RunModel };
}

/** Who sends a command, and about which state. */
export interface Envelope {
  readonly sender: Sender;
  readonly state: StateModel;
}

/** One arrival of a command at a server. */
export interface Attempt {
  readonly command: Command<unknown>;
  /** Whether its run was over before it arrived. */
  readonly fenced: boolean;
  readonly wasProtected: boolean;
  /** Whether something held at any moment since it arrived. */
  sometime(holds: (moment: Moment) => unknown): boolean;
}

/** A request, what the server's handler does with it, and the model's rules for it. */
export interface Command<Result> extends Envelope {
  readonly name: string;
  /** Whether the token of a run that is over may send it. */
  readonly isDeposit?: boolean;
  perform(services: Services, caller: Principal): Promise<Result>;
  /** Whether it may make this change to the state as it is `now`. */
  permits?(change: Change, now: Moment, attempt: Attempt): unknown;
  /** What must be true when it succeeds. */
  promises(result: Result, attempt: Attempt): unknown;
  /** Each error that it may end in, and what must then be true. */
  readonly refusals?: Readonly<Record<string, (attempt: Attempt) => unknown>>;
}

export const wasLocked = ({ sometime }: Attempt) => sometime(({ lock }) => lock);
