import type { LogEvent } from '../audit.js';
import type { SecretPlace, SecretsQuery, SecretSummary } from '../secrets.js';
import { follow, type FollowOptions } from './event-stream.js';
import type { List } from './list.js';
import { runPath, statePath } from './paths.js';
import type { Transport } from './transport.js';

export class SecretsApi {
  constructor(private readonly transport: Transport) {}

  list(state: string, query: SecretsQuery = {}): List<SecretSummary> {
    return this.transport.list(statePath(state, '/secrets'), query);
  }

  follow(state: string, options: FollowOptions = {}): AsyncIterable<LogEvent> {
    return follow(this.transport, statePath(state, '/secrets/events'), {}, options);
  }

  /** Write-only attributes whose configured value changed, but which the run's plan will not write. */
  unwritten(runId: string): List<SecretPlace> {
    return this.transport.list(runPath(runId, '/unwritten-secrets'));
  }
}
