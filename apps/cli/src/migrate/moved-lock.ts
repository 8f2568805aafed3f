import { createHash } from 'node:crypto';
import { LedgerError } from '#core';
import { MIGRATION_OPERATION, readLockInfo, type LockInfo } from '../mirror/lock-spans.js';
import type { LockPlace } from '../mirror/s3/locks.js';

export interface Move {
  readonly state: string;
  readonly location: string;
}

/** The same at every attempt, so that a repeat and an undo know the lock as theirs. */
export function lockIdOf({ state, location }: Move): string {
  const hex = createHash('sha256')
    .update(JSON.stringify([MIGRATION_OPERATION, state, location]))
    .digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

/** In the engine's own format, whose `Info` it shows to whoever runs into the lock. */
export function lockInfoOf(move: Move, who: string, now: Date, ledgerUrl: string | undefined): string {
  const note =
    `This state has moved to tfledger${ledgerUrl ? ` at ${ledgerUrl}` : ''}, as ${move.state}. ` +
    'Do not unlock it: change the backend block to backend "http" {}. To move it back: tfledger migrate --undo';
  return JSON.stringify({
    ...{ ID: lockIdOf(move), Operation: MIGRATION_OPERATION, Info: note, Who: who, Version: '' },
    ...{ Created: now.toISOString(), Path: move.location.replace('s3://', '') },
  });
}

export function lockedByAnother(place: string, { id, who, operation, created, note }: LockInfo): LedgerError {
  const facts = [who && `by ${who}`, operation && `for ${operation}`, created && `since ${created}`].filter(
    Boolean,
  );
  return new LedgerError(
    'conflict',
    'state_locked',
    `${['It is locked', ...facts].join(' ')}, in ${place}.${note ? ` ${note}` : ''}`,
    {
      remedy: `Wait for its holder or, if that is dead, run in its directory: terraform force-unlock ${id ?? 'ID'}`,
    },
  );
}

/** The move's lock, if it stands there. Fails if somebody else's does. */
export async function ownLockIn(place: LockPlace, move: Move): Promise<string | undefined> {
  const text = await place.read();
  if (text === undefined || readLockInfo(text).id === lockIdOf(move)) return text;
  throw lockedByAnother(place.description, readLockInfo(text));
}

/** Only reading it back tells whose the lock is: a put that was repeated after a lost answer is refused by itself. */
export async function takeLock(place: LockPlace, move: Move, info: string): Promise<void> {
  // Some servers ignore the condition of a put.
  if ((await ownLockIn(place, move)) !== undefined) return;
  await place.put(info);
  if ((await ownLockIn(place, move)) !== undefined) return;
  throw new LedgerError(
    'conflict',
    'state_locked',
    `Somebody else had the lock in ${place.description} just now.`,
    { remedy: 'Try again.' },
  );
}

/** Resolves with whether there was one that `isOurs`. */
export async function releaseLock(place: LockPlace, isOurs: (info: string) => boolean): Promise<boolean> {
  const text = await place.read();
  if (text === undefined || !isOurs(text)) return false;
  await place.remove(text);
  return true;
}
