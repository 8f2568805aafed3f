import { engineOperations, stateHead } from '#features/states';
import { hashed } from '#store';
import { unlockState } from '../../../libs/features/states/locks.js';
import { deleteState } from '../../../libs/features/states/writes.js';
import { CANARY } from '../model/disclosure.js';
import { parseState } from '../model/state-file.js';
import type { Moment } from '../model/state-model.js';
import { wasLocked, type Attempt, type Command, type Envelope } from './command.js';

export const PUSH = 'state-push';

const lockedByAnother = (id?: string) => (attempt: Attempt) =>
  attempt.sometime(({ lock }) => lock && lock.id !== id);

export function lock(on: Envelope, id: string, operation = 'OperationTypeApply'): Command<void> {
  const claim = { id, operation, who: on.sender.actor, engineVersion: '1.15.5', note: `${CANARY}note` };
  return {
    ...on,
    name: 'lock',
    perform: ({ ask }, caller) => ask(engineOperations.lock, caller, { state: on.state.name, lock: claim }),
    permits({ type, data }, { lock }, { fenced }) {
      if (type === 'LockAcquired') return data.id === id && !fenced;
      if (type === 'LockReleased')
        return (
          lock?.id === id && lock.hasFailedRequest === true && (lock.fate ??= 'withdrawn') === 'withdrawn'
        );
      return ['LockRepeated', 'LockWithdrawn'].includes(type) && data.lockId === id;
    },
    promises: (_, { sometime }) =>
      sometime(({ lock }) => lock?.id === id && (lock.fate ??= 'granted') === 'granted'),
    refusals: { state_locked: lockedByAnother(id) },
  };
}

export function unlock(on: Envelope, id: string): Command<void> {
  return {
    ...on,
    name: 'unlock',
    isDeposit: true,
    perform: ({ ledger }, caller) => unlockState(ledger, on.state.name, caller, { lockId: id, force: false }),
    permits: ({ type }, { lock }) => type === 'LockReleased' && lock?.id === id,
    promises: (_, { sometime }) => sometime(({ lock }) => lock?.id !== id),
  };
}

/** Terraform names no lock, and OpenTofu does. */
export function forceUnlock(on: Envelope, id?: string): Command<void> {
  const isMeant = ({ lock }: Moment) => lock && (id ?? lock.id) === lock.id;
  return {
    ...on,
    name: 'force-unlock',
    perform: ({ ledger }, caller) => unlockState(ledger, on.state.name, caller, { lockId: id, force: true }),
    permits: ({ type }, now) => type === 'LockForced' && isMeant(now),
    promises: (_, { sometime }) => sometime(({ lock }) => !lock),
    refusals: { state_locked: lockedByAnother(id) },
  };
}

export function read(on: Envelope): Command<Buffer | undefined> {
  return {
    ...on,
    name: 'read',
    perform: async ({ ask }, caller) =>
      (await ask(engineOperations.read, caller, { state: on.state.name }))?.bytes,
    promises: (bytes, { sometime }) =>
      sometime(({ current }) => (bytes ? current?.bytes.equals(bytes) : !current)),
  };
}

export function write(on: Envelope, bytes: Buffer, lockId?: string): Command<void> {
  const next = parseState(bytes);
  const isAllowed = ({ lock, current }: Moment) => {
    const old = current?.file;
    const forks = old && next && (old.lineage !== next.lineage || next.serial <= old.serial);
    return lock?.id === lockId && (!forks || lock?.operation === PUSH);
  };
  const isCurrent = ({ current }: Moment) => current?.bytes.equals(bytes);
  return {
    ...on,
    name: 'write',
    isDeposit: true,
    async perform({ ledger, ask }, caller) {
      const state = on.state.name;
      // As the http backend tells it.
      const { lock } = await stateHead(ledger, state);
      const intent = lock?.id === lockId && lock?.operation === PUSH ? 'forced' : 'normal';
      return ask(engineOperations.write, caller, { state, upload: await hashed(bytes), lockId, intent });
    },
    permits(change, now, { fenced, command }) {
      // Its own repeat is neither a version nor a refusal. A recovery may have made the same bytes, though.
      if (!change.bytes?.equals(bytes) || now.current?.author === command) return false;
      if (change.type === 'StateWritten') return isAllowed(now) && !fenced && !isCurrent(now);
      if (change.data.reason === 'unapproved')
        return on.state.protection.isOn && !on.sender.run?.model.isCleared;
      return (
        change.type === 'WriteRejected' && (change.data.reason === 'fenced' ? on.sender.run : !isAllowed(now))
      );
    },
    promises: (_, { sometime }) => sometime(isCurrent),
    refusals: { write_rejected: () => on.state.rejected.some((kept) => kept.bytes.equals(bytes)) },
  };
}

export function remove(on: Envelope): Command<void> {
  return {
    ...on,
    name: 'delete',
    perform: ({ ledger }, caller) => deleteState(ledger, on.state.name, caller),
    permits: ({ type }, { lock, current }) => type === 'StateDeleted' && current && !lock,
    promises: (_, { sometime }) => sometime(({ current }) => !current),
    refusals: { state_locked: wasLocked },
  };
}
