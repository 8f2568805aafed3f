import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { PAGING } from './declaring/common-fields.js';
import { flag, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { LockSummary } from './states.js';

/** The `operation` of a lock that a person holds. */
export const MANUAL_LOCK = 'manual';

export interface StateLock extends LockSummary {
  readonly state: string;
  readonly ageSeconds: number;
  readonly reason?: string;
}

export interface HoldRequest {
  readonly reason: string;
  /** `user@host`. */
  readonly who?: string;
}

export interface HeldState {
  /** Of the lock. */
  readonly id: string;
}

export interface ReleaseRequest {
  /** Of the lock that was seen, so that a newer one is never broken by mistake: the release then fails with `state_locked`. */
  readonly id: string;
  /** Needed for a lock that an engine holds. */
  readonly force?: boolean;
  readonly reason?: string;
}

export const lockOperations = {
  listLocks: operation('GET /locks', {
    summary: "The locks on states in the token's scope",
    needs: 'query',
    query: { ...PAGING, state: optional(text("Only this state's lock.")) },
    result: returns.page<StateLock>('StateLock'),
  }),
  holdState: operation('POST /states/:state/lock', {
    summary: 'Hold a state by hand',
    needs: 'plan',
    body: {
      reason: text('Shown to whoever runs into the lock.'),
      who: optional(text('user@host.', { maxLength: 512 })),
    } satisfies FieldsOf<HoldRequest>,
    result: returns.json<HeldState>('HeldState'),
  }),
  releaseState: operation('POST /states/:state/unlock', {
    summary: "Release a lock. Breaking someone else's takes a writer",
    needs: 'plan',
    body: {
      id: text('Of the lock.'),
      force: flag('Needed for a lock that an engine holds.'),
      reason: optional(text('Kept when a lock is broken.')),
    } satisfies FieldsOf<ReleaseRequest>,
    result: returns.nothing(),
  }),
};

export class LocksApi {
  constructor(private readonly transport: Transport) {}

  list(query: { readonly state?: string } = {}): List<StateLock> {
    return this.transport.list(lockOperations.listLocks, query);
  }

  hold(state: string, body: HoldRequest): Promise<HeldState> {
    return this.transport.call(lockOperations.holdState, { ...body, state });
  }

  release(state: string, body: ReleaseRequest): Promise<void> {
    return this.transport.call(lockOperations.releaseState, { ...body, state });
  }
}
