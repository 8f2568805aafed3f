import type { JsonObject } from '#core';

export interface LogQuery {
  readonly state?: string;
  readonly run?: string;
  readonly actor?: string;
  /** A module, resource or instance. */
  readonly address?: string;
  readonly type?: readonly string[];
  /** A time, or an age such as `2d`. */
  readonly since?: string;
  readonly until?: string;
}

export interface LogEvent {
  /** Resumes a list or a stream after this event, on any server of the same store. */
  readonly cursor: string;
  readonly stream: string;
  readonly revision: number;
  readonly type: string;
  readonly time: string;
  readonly actor: string;
  readonly state?: string;
  readonly runId?: string;
  readonly data: JsonObject;
  readonly note?: string;
}

export interface VerifyQuery {
  /** The `checkpoint` of an earlier report. */
  readonly checkpoint?: string;
}

export interface VerifyFault {
  readonly stream: string;
  readonly revision: number;
  readonly type: string;
  readonly problem: string;
}

export interface VerifyReport {
  readonly ok: boolean;
  readonly events: number;
  readonly streams: number;
  /** The first 100 at most. */
  readonly faults: readonly VerifyFault[];
  /** The event count and a rolling hash, as `COUNT:HASH`. Kept elsewhere, it lets a later check notice removals. */
  readonly checkpoint: string;
  /** Why the log does not begin with what the given checkpoint covered. */
  readonly checkpointProblem?: string;
}

export interface RebuildReport {
  readonly events: number;
}
