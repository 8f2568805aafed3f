import { may } from '#core';
import { StateLockedError } from '#domain';
import {
  deleteState,
  explainRunLock,
  lockState,
  readState,
  unlockState,
  UnseenDoubtsError,
  writeState,
  type Ledger,
} from '#ledger';
import { outputsOnlyState, type StateRequest } from '#projections';
import { hashed, type HashedBytes } from '#store';
import { defineCommand, defineQuery } from '../messages.js';
import { lockInfoOf, lockRequestOf, type LockInfoDto } from './lock-info.js';

/** The holder's lock info if the state is someone else's; undefined on success. */
export type LockConflict = LockInfoDto | undefined;

async function conflictOf(
  ledger: Ledger,
  state: string,
  attempt: () => Promise<void>,
): Promise<LockConflict> {
  try {
    await attempt();
    return undefined;
  } catch (error) {
    // Lock info without an ID makes the engine show it and stop waiting.
    if (error instanceof UnseenDoubtsError)
      return {
        ID: '',
        Info: `${error.message} ${error.remedy}`,
        Path: state,
        Created: ledger.clock().toISOString(),
      };
    if (!(error instanceof StateLockedError)) throw error;
    const { lock } = error;
    const note = lock.note && (await ledger.vaults.get(lock.note)).toString();
    return lockInfoOf(state, lock, lock.runId ? await explainRunLock(ledger, lock.runId) : note);
  }
}

export const ReadState = defineQuery(
  async ({ ledger, models }, request: StateRequest): Promise<HashedBytes | undefined> => {
    if (may(request.caller, 'read-raw')) return readState(ledger, request.state, request.caller);
    const outputs = await outputsOnlyState(models, request);
    return outputs && hashed(outputs);
  },
);

export const WriteState = defineCommand(
  ({ ledger }, request: StateRequest, upload: HashedBytes, lockId?: string): Promise<void> =>
    writeState(ledger, request.state, request.caller, upload, lockId),
);

export const DeleteState = defineCommand(
  ({ ledger }, request: StateRequest, lockId?: string): Promise<void> =>
    deleteState(ledger, request.state, request.caller, lockId),
);

export const LockState = defineCommand(
  ({ ledger }, { state, caller }: StateRequest, info: LockInfoDto): Promise<LockConflict> =>
    conflictOf(ledger, state, () => lockState(ledger, state, caller, lockRequestOf(info))),
);

export const UnlockState = defineCommand(
  ({ ledger }, { state, caller }: StateRequest, info: LockInfoDto): Promise<LockConflict> => {
    // An ordinary unlock repeats the whole lock info. Forcing, Terraform sends none and OpenTofu only the ID.
    const unlock = { lockId: info.ID || undefined, force: !info.ID || !(info.Operation || info.Who) };
    return conflictOf(ledger, state, () => unlockState(ledger, state, caller, unlock));
  },
);
