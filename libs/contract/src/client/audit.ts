import type { LogEvent, LogQuery, RebuildReport, VerifyQuery, VerifyReport } from '../audit.js';
import { follow, type FollowOptions } from './event-stream.js';
import type { List } from './list.js';
import type { Transport } from './transport.js';

export class AuditApi {
  constructor(private readonly transport: Transport) {}

  log(query: LogQuery & { readonly newestFirst?: boolean } = {}): List<LogEvent> {
    return this.transport.list('/log', query);
  }

  /** Past events, then new ones as they happen. */
  follow(query: LogQuery = {}, options: FollowOptions = {}): AsyncIterable<LogEvent> {
    return follow(this.transport, '/events', query, options);
  }

  verify(query: VerifyQuery = {}): Promise<VerifyReport> {
    return this.transport.json('POST', '/verify', { query });
  }

  rebuild(): Promise<RebuildReport> {
    return this.transport.json('POST', '/rebuild');
  }
}
