import type { LogEvent } from './audit.js';
import type { FollowOptions } from './client/event-stream.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type { FieldChange } from './common.js';
import { PAGING, SCOPE, TARGETS } from './declaring/common-fields.js';
import { flag, optional, text, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

/** `changed` and `deleted` are real. The others are shown and labelled, and fail no check. */
export type DriftKind =
  'changed' | 'deleted' | 'order-only' | 'placeholder' | 'ignored' | 'computed' | 'formatting';

/**
 * `absorbed`: state has the value, and the configuration too, or it is harmless.
 * `superseded`: the object changed again, so that neither the old value nor the drifted one stands.
 */
export type DriftEnding = 'reverted' | 'absorbed' | 'superseded' | 'accepted';

export interface ScopeDriftQuery {
  /** A glob over state names. Every state in the token's scope by default. */
  readonly scope?: string;
  /** Also findings that have ended. */
  readonly all?: boolean;
}

export interface AcceptDrift {
  /** A target. */
  readonly address: string;
  readonly reason: string;
  /** Only this finding, so that a later change to the object is not accepted unseen. */
  readonly id?: number;
}

export interface AcceptedDrift {
  readonly findings: readonly number[];
}

export interface DriftQuery {
  /** Also findings that have ended. */
  readonly all?: boolean;
  readonly target?: readonly string[];
  /** Only findings that this run, or a later one, has seen. */
  readonly run?: string;
}

/** `before` is the value that was expected, `after` the one found. */
export interface DriftedAttribute extends FieldChange {
  readonly kind: DriftKind;
}

export interface DriftFinding {
  readonly state?: string;
  /** Counts 1, 2, 3… per state. */
  readonly id: number;
  readonly address: string;
  readonly kind: DriftKind;
  readonly real: boolean;
  readonly attributes: readonly DriftedAttribute[];
  /** The version that took the change into state. A real finding stays open all the same. */
  readonly absorbedIn?: number;
  /** The version of an apply that was not read back, so that this may be its side effect and no outside change. */
  readonly maybeSideEffectOf?: number;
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
    /** Who accepted it, and why. */
    readonly actor?: string;
    readonly reason?: string;
  };
  /** An apply set the value, and its read-back showed the same difference again. */
  readonly perpetual: boolean;
  /** For a perpetual diff: the lines for tfledger.yaml, or for the resource, that would cure it. */
  readonly cure?: string;
}

/**
 * Why an object may differ from its state. `drift`: it has an open finding. `doubt`: a create in doubt has its address.
 * `unfinished`: an apply that was to change it did not succeed. `edited`: a rollback or a push last set its values.
 */
export type Suspicion = 'drift' | 'doubt' | 'unfinished' | 'edited';

export interface SeenObject {
  readonly address: string;
  /** When its provider is last known to have read or written it. Absent if that never happened. */
  readonly lastSeen?: string;
  /** A quick plan always reads an object that has one. */
  readonly suspicion?: Suspicion;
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
  listDriftInScope: operation('GET /drift', {
    summary: 'Open drift findings of many states, oldest first',
    needs: 'query',
    query: {
      ...PAGING,
      ...SCOPE,
      all: flag('Also findings that have ended.'),
    } satisfies FieldsOf<ScopeDriftQuery>,
    result: returns.page<DriftFinding>('DriftFinding'),
  }),
  listSeen: operation('GET /states/:state/drift/seen', {
    summary: 'When each managed object was last seen',
    needs: 'query',
    query: PAGING,
    result: returns.page<SeenObject>('SeenObject'),
  }),
  acceptDrift: operation('POST /states/:state/drift/accept', {
    summary: 'End open findings, and expect their values from now on',
    needs: 'write',
    body: {
      address: text('A target.', { minLength: 1 }),
      reason: text('Why the change may stay; kept in the log.', { minLength: 1 }),
      id: optional(wholeNumber('Only this finding.', { minimum: 1 })),
    } satisfies FieldsOf<AcceptDrift>,
    result: returns.json<AcceptedDrift>('AcceptedDrift'),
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

  /** The same for every state in a scope. */
  inScope(query: ScopeDriftQuery = {}): List<DriftFinding> {
    return this.transport.list(driftOperations.listDriftInScope, query);
  }

  /** When each managed object of the newest version was last seen. */
  seen(state: string): List<SeenObject> {
    return this.transport.list(driftOperations.listSeen, { state });
  }

  accept(state: string, request: AcceptDrift): Promise<AcceptedDrift> {
    return this.transport.call(driftOperations.acceptDrift, { ...request, state });
  }

  follow(state: string, options: FollowOptions = {}): AsyncIterable<LogEvent> {
    return this.transport.follow(driftOperations.followDrift, { state }, options);
  }
}
