import type { LogEvent } from './audit.js';
import type { FollowOptions } from './client/event-stream.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type { FieldChange } from './common.js';
import { PAGING, TARGETS } from './declaring/common-fields.js';
import { flag, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

/** `changed` and `deleted` are real. The others are shown and labelled, and fail no check. */
export type DriftKind = 'changed' | 'deleted' | 'order-only' | 'placeholder' | 'formatting';

/** `superseded`: the object changed again, so that neither the old value nor the drifted one stands. */
export type DriftEnding = 'reverted' | 'absorbed' | 'superseded';

export interface DriftQuery {
  /** Also findings that have ended. */
  readonly all?: boolean;
  readonly target?: readonly string[];
  /** Only findings that this run, or a later one, has seen. */
  readonly run?: string;
}

/** `before` is the value in state, `after` the one found. */
export interface DriftedAttribute extends FieldChange {
  readonly kind: DriftKind;
}

export interface DriftFinding {
  /** Counts 1, 2, 3… per state. */
  readonly id: number;
  readonly address: string;
  readonly kind: DriftKind;
  readonly real: boolean;
  readonly attributes: readonly DriftedAttribute[];
  /** The change was made between `lastClean` and `firstSeen`. */
  readonly lastClean?: string;
  readonly firstSeen: string;
  readonly lastSeen: string;
  /** The run that first saw it. */
  readonly runId: string;
  readonly ended?: {
    readonly how: DriftEnding;
    readonly time: string;
    readonly version?: number;
    readonly runId?: string;
  };
  /** The same diff came back after a successful apply. */
  readonly perpetual: boolean;
  /** For a perpetual diff: the lines for tfledger.yaml, or for the resource, that would cure it. */
  readonly cure?: string;
}

export const driftOperations = {
  listDrift: operation('GET /states/:state/drift', {
    summary: 'Open drift findings, oldest first',
    needs: 'query',
    query: {
      ...PAGING,
      ...TARGETS,
      all: flag('Also findings that have ended.'),
      run: optional(text('Only findings that this run, or a later one, has seen.')),
    } satisfies FieldsOf<DriftQuery>,
    result: returns.page<DriftFinding>('DriftFinding'),
  }),
  followDrift: operation('GET /states/:state/drift/events', {
    summary: 'The drift stream',
    needs: 'query',
    query: PAGING,
    result: returns.events<LogEvent>('LogEvent'),
  }),
};

export class DriftApi {
  constructor(private readonly transport: Transport) {}

  /** The open findings, oldest first. */
  list(state: string, query: DriftQuery = {}): List<DriftFinding> {
    return this.transport.list(driftOperations.listDrift, { ...query, state });
  }

  follow(state: string, options: FollowOptions = {}): AsyncIterable<LogEvent> {
    return this.transport.follow(driftOperations.followDrift, { state }, options);
  }
}
