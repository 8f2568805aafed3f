import type { JsonObject } from '#core';
import type { FollowOptions } from './client/event-stream.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { PAGING, SCOPE } from './declaring/common-fields.js';
import { flag, listOf, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

export interface LogQuery {
  readonly state?: string;
  /** A glob over state names. Events that concern no state are then left out. */
  readonly scope?: string;
  /** Its id, or four or more characters from its start. */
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
  /** The states that are set aside even so. */
  readonly setAside?: readonly string[];
}

const LOG_FILTERS = {
  state: optional(text("Only this state's events, and those of its runs.")),
  ...SCOPE,
  run: optional(text('Only the events of this run: its id, or the start of it.')),
  actor: optional(text('Only events by this actor.')),
  address: optional(text('Only events that concern this module, resource or instance.')),
  type: optional(listOf(text('Only events of these types.'))),
  since: optional(text('A time, or an age such as 2d.')),
  until: optional(text('A time, or an age such as 2d.')),
} satisfies FieldsOf<LogQuery>;

export const auditOperations = {
  listEvents: operation('GET /log', {
    summary: 'Events in commit order',
    needs: 'query',
    query: { ...PAGING, ...LOG_FILTERS, newestFirst: flag('List backwards from the newest event.') },
    result: returns.page<LogEvent>('LogEvent'),
  }),
  followEvents: operation('GET /events', {
    summary: 'Past events, then new ones',
    needs: 'query',
    query: { ...PAGING, ...LOG_FILTERS },
    result: returns.events<LogEvent>('LogEvent'),
  }),
  verify: operation('POST /verify', {
    summary: 'Check every event and payload against the hash chain',
    needs: 'query',
    wholeStore: true,
    query: { checkpoint: optional(text('An earlier checkpoint, which the log must still begin with.')) },
    result: returns.json<VerifyReport>('VerifyReport'),
  }),
  rebuild: operation('POST /rebuild', {
    summary: "Rebuild this server's read models from the log",
    needs: 'administer',
    wholeStore: true,
    query: { state: optional(text('Only this state, such as one that is set aside.')) },
    result: returns.json<RebuildReport>('RebuildReport'),
  }),
};

export class AuditApi {
  constructor(private readonly transport: Transport) {}

  log(query: LogQuery & { readonly newestFirst?: boolean } = {}): List<LogEvent> {
    return this.transport.list(auditOperations.listEvents, query);
  }

  /** Past events, then new ones as they happen. */
  follow(query: LogQuery = {}, options: FollowOptions = {}): AsyncIterable<LogEvent> {
    return this.transport.follow(auditOperations.followEvents, query, options);
  }

  verify(query: VerifyQuery = {}): Promise<VerifyReport> {
    return this.transport.call(auditOperations.verify, query);
  }

  rebuild(query: { readonly state?: string } = {}): Promise<RebuildReport> {
    return this.transport.call(auditOperations.rebuild, query);
  }
}
