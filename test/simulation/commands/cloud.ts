import { engineOperations } from '#features/states';
import { cloudOperations, lockRequestOf, tokenPrintOf } from '#features/workspaces';
import { hashed } from '#store';
import { parseState } from '../model/state-file.js';
import { tokenOf, type Moment } from '../model/state-model.js';
import { wasLocked, type Command, type Envelope } from './command.js';

const ownToken = ({ sender }: Envelope) => tokenOf({ actor: sender.actor, runId: sender.run?.model.id });
const holds = (on: Envelope, { lock }: Moment) => lock?.token === ownToken(on);
const printOf = (ledger: any, { sender }: Envelope) =>
  tokenPrintOf(ledger, sender.run?.token ?? sender.actor);

/** Gives the id that the server chose. */
export function lock(on: Envelope): Command<string> {
  return {
    ...on,
    name: 'cloud lock',
    async perform({ ledger, ask }, caller) {
      const client = { tokenPrint: printOf(ledger, on), engineVersion: '1.15.5' };
      const lock = await lockRequestOf(ledger, caller, client);
      await ask(engineOperations.lock, caller, { state: on.state.name, lock });
      return lock.id;
    },
    permits({ type, data, runId }, now, { fenced }) {
      if (runId !== on.sender.run?.model.id) return false;
      if (type === 'LockAcquired') return data.tokenPrint !== undefined && !fenced;
      if (type === 'LockReleased')
        return (
          holds(on, now) && now.lock!.hasFailedRequest && (now.lock!.fate ??= 'withdrawn') === 'withdrawn'
        );
      // Two engines may share any token but a run's.
      return type === 'LockWithdrawn' || (type === 'LockRepeated' && on.sender.run && holds(on, now));
    },
    promises: (id, { sometime }) =>
      sometime(
        (now) => holds(on, now) && now.lock!.id === id && (now.lock!.fate ??= 'granted') === 'granted',
      ),
    refusals: { state_locked: wasLocked },
  };
}

export function unlock(on: Envelope): Command<void> {
  return {
    ...on,
    name: 'cloud unlock',
    isDeposit: true,
    perform: ({ ledger, ask }, caller) =>
      ask(engineOperations.unlock, caller, {
        state: on.state.name,
        force: false,
        tokenPrint: printOf(ledger, on),
      }),
    permits: ({ type }, now) => type === 'LockReleased' && holds(on, now),
    promises: (_, { sometime }) => sometime((now) => !holds(on, now)),
  };
}

export function tag(on: Envelope, key: string): Command<any> {
  const settings = { organization: 'prod', name: 'network', tags: [{ key, value: '' }] };
  return {
    ...on,
    name: 'tag',
    perform: ({ ask }, caller) => ask(cloudOperations.set, caller, { state: on.state.name, ...settings }),
    permits: ({ type, data }, { tags = [] }) =>
      type.startsWith('Workspace') && [...tags, key].join() === data.tags.map(({ key }: any) => key).join(),
    promises: (_, { sometime }) => sometime(({ tags }) => tags?.includes(key)),
  };
}

/** The first of a write's two requests. */
export function announce(on: Envelope, bytes: Buffer): Command<void> {
  const isCurrent = ({ current }: Moment) => current?.bytes.equals(bytes);
  return {
    ...on,
    name: 'announce',
    isDeposit: true,
    perform: async ({ ask }, caller) =>
      ask(cloudOperations.announceWrite, caller, { state: on.state.name, md5: (await hashed(bytes)).md5 }),
    permits: (change, now) =>
      change.type === 'WriteRejected' && isCurrent(now) && change.bytes?.equals(bytes),
    promises: (_, { sometime }) => sometime((now) => !isCurrent(now)),
    refusals: { write_rejected: ({ sometime }) => sometime(isCurrent) },
  };
}

export function write(on: Envelope, bytes: Buffer, force = false): Command<void> {
  const next = parseState(bytes);
  const isOusted = ({ ousted }: Moment) => ousted?.includes(ownToken(on));
  const isAllowed = (now: Moment) => {
    const old = now.current?.file;
    const forks = old && next && (old.lineage !== next.lineage || next.serial <= old.serial);
    return (now.lock ? holds(on, now) : !isOusted(now)) && (!forks || force);
  };
  const isCurrent = ({ current }: Moment) => current?.bytes.equals(bytes);
  return {
    ...on,
    name: 'cloud write',
    isDeposit: true,
    perform: async ({ ledger, ask }, caller) =>
      ask(engineOperations.write, caller, {
        ...{ state: on.state.name, upload: await hashed(bytes), tokenPrint: printOf(ledger, on) },
        intent: force ? 'forced' : 'normal',
      }),
    permits({ type, data, ...change }, now, { fenced }) {
      if (!change.bytes?.equals(bytes) || (isCurrent(now) && !isOusted(now))) return false;
      if (type === 'StateWritten') return isAllowed(now) && !fenced;
      if (data.reason === 'unapproved') return on.state.protection.isOn && !on.sender.run?.model.isCleared;
      return type === 'WriteRejected' && (data.reason === 'fenced' ? on.sender.run : !isAllowed(now));
    },
    promises: (_, { sometime }) => sometime(isCurrent),
    refusals: { write_rejected: () => on.state.rejected.some((kept) => kept.bytes.equals(bytes)) },
  };
}
