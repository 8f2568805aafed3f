import type { Operation } from '#contract';
import type { HashedBytes } from '#store';
import type { LockRequest, UnlockRequest } from './locks.js';
import type { WriteRequest } from './writes.js';

type OnState<Input = unknown> = Input & { readonly state: string };

/** What an engine's backend needs, whichever protocol it speaks. Only `readOutputs`, which redacts, waits for a read model. */
export const engineOperations = {
  read: { summary: 'The current version', needs: 'read-raw' } as Operation<
    OnState,
    HashedBytes | undefined,
    'read-raw'
  >,
  readOutputs: { summary: 'Its harmless outputs', needs: 'read-backend' } as Operation<
    OnState,
    HashedBytes | undefined,
    'read-backend'
  >,
  write: { summary: 'Write a version', needs: 'write', lateDeposit: true } as Operation<
    OnState<WriteRequest>,
    void,
    'write'
  >,
  delete: { summary: 'Delete the state', needs: 'write' } as Operation<
    OnState<{ readonly lockId?: string }>,
    void,
    'write'
  >,
  lock: { summary: 'Take the lock', needs: 'plan' } as Operation<
    OnState<{ readonly lock: LockRequest }>,
    void,
    'plan'
  >,
  unlock: { summary: 'Release the lock', needs: 'plan', lateDeposit: true } as Operation<
    OnState<UnlockRequest>,
    void,
    'plan'
  >,
};
