import type { RevealQuery } from '../resources.js';
import type { RawRecording, RunAttempt, RunStep, StepObject } from '../steps.js';
import { follow, type FollowOptions } from './event-stream.js';
import type { List } from './list.js';
import { runPath } from './paths.js';
import type { Transport } from './transport.js';

/** Walks through a recorded run. No engine is needed. */
export class StepsApi {
  constructor(private readonly transport: Transport) {}

  list(run: string, query: RevealQuery = {}): List<RunStep> {
    return this.transport.list(runPath(run, '/steps'), query);
  }

  /** The objects after a step; 0 is before the first. */
  state(run: string, step: number, query: RevealQuery = {}): List<StepObject> {
    return this.transport.list(runPath(run, `/steps/${step}/state`), query);
  }

  /** In the order in which they ended. */
  attempts(run: string, query: RevealQuery = {}): List<RunAttempt> {
    return this.transport.list(runPath(run, '/attempts'), query);
  }

  followAttempts(run: string, options: FollowOptions = {}): AsyncIterable<RunAttempt> {
    return follow(this.transport, runPath(run, '/attempts/events'), {}, options);
  }

  /** Every record of the run, secrets and all. */
  recording(run: string): Promise<RawRecording> {
    return this.transport.json('GET', runPath(run, '/recording'));
  }
}
