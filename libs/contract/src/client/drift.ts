import type { LogEvent } from '../audit.js';
import type { DriftFinding, DriftQuery } from '../drift.js';
import { follow, type FollowOptions } from './event-stream.js';
import type { List } from './list.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class DriftApi {
  constructor(private readonly transport: Transport) {}

  /** The open findings, oldest first. */
  list(state: string, query: DriftQuery = {}): List<DriftFinding> {
    return this.transport.list(statePath(state, '/drift'), query);
  }

  follow(state: string, options: FollowOptions = {}): AsyncIterable<LogEvent> {
    return follow(this.transport, statePath(state, '/drift/events'), {}, options);
  }
}
