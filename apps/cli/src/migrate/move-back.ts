import type { LedgerClient } from '#client';
import { MANUAL_LOCK, type StateSummary } from '#contract';
import { hasCode, LedgerError } from '#core';
import type { MirroredState } from '#recorder';
import { readLockInfo } from '../mirror/lock-spans.js';
import { isAsItWasLeft } from '../mirror/since-move.js';
import { scan } from '../mirror/state-content.js';
import { remark } from '../output/terminal.js';
import { consumersOf } from './consumers.js';
import { throughEngine } from './departure.js';
import { whoAmI } from '../who-am-i.js';
import type { Migration, MoveOutcome } from './migration.js';
import { lockedByAnother, lockIdOf, releaseLock, type Move } from './moved-lock.js';
import { storedBytes } from './old-homes.js';

/** By this a repeat knows the hold of an earlier attempt. */
const HOLD_REASON = 'It is moving back to its old backend. To finish: tfledger migrate --undo';

interface Undo extends Move {
  readonly migration: Migration;
  readonly client: LedgerClient;
  readonly mirrored: MirroredState;
}

async function hold({ client, state }: Undo): Promise<{ id: string; isNew: boolean }> {
  const [lock] = await client.locks.list({ state }).all();
  if (lock?.operation === MANUAL_LOCK && lock.reason === HOLD_REASON) return { id: lock.id, isNew: false };
  return { ...(await client.locks.hold(state, { reason: HOLD_REASON, who: whoAmI() })), isNew: true };
}

/** An encrypted version can only be compared with the stored bytes. */
async function held(
  { migration, mirrored, location }: Undo,
  { opaque }: StateSummary,
): Promise<Buffer | undefined> {
  const downloads = opaque === 'encrypted' ? await migration.homes.downloadsFor(location) : undefined;
  return downloads ? storedBytes(downloads, location) : mirrored.backend.pull();
}

/** The server compares the two. False when the backend does not hold the newest version. */
async function handBack(
  { client, state, location }: Undo,
  lockId: string,
  found: Buffer | undefined,
): Promise<boolean> {
  try {
    await client.mirrors.undoMigration(state, found ?? new Uint8Array(), { location, lockId });
    return true;
  } catch (error) {
    if (hasCode(error, 'not_pushed')) return false;
    throw error;
  }
}

async function requirePushable(
  { client, state, location }: Undo,
  summary: StateSummary,
  found: Buffer | undefined,
): Promise<void> {
  const refuse = (code: string, message: string, remedy: string): never => {
    throw new LedgerError('conflict', code, message, { remedy });
  };
  if (summary.deleted)
    refuse(
      'state_deleted',
      `${state} is deleted, so it has no version to push.`,
      'Bring one back with "tfledger rollback".',
    );
  if (found && !(await isAsItWasLeft(client, state, scan(found)))) {
    refuse(
      'written_since',
      `${location} was written after the move, and a push would replace that write.`,
      `Save it with "state pull", and compare it with "tfledger export --state ${state}". Once the file that you want to keep is in both places ` +
        '("tfledger import --replace", "state push -force -lock=false"), run this again.',
    );
  }
  if (summary.opaque === 'encrypted') {
    refuse(
      'state_encrypted',
      `${state} has changed since the move, and the engine cannot push an encrypted file.`,
      `Copy the output of "tfledger export --state ${state}" to ${location} as it is, and run this again.`,
    );
  }
}

/** Whether the move's own lock stands, as the engine sees it. Fails if another does. */
async function isUnderOwnLock(undo: Undo): Promise<boolean> {
  const lock = await undo.mirrored.backend.standingLock();
  if (lock && lock.id !== lockIdOf(undo)) throw lockedByAnother(undo.location, lock);
  return lock !== undefined;
}

/** Once a push may have landed, the hold stays: a further version here would leave the two with different histories. */
async function pushBack(undo: Undo): Promise<void> {
  const { client, state, location, mirrored } = undo;
  const { id, isNew } = await hold(undo);
  let mayHavePushed = !isNew;
  try {
    const summary = await client.states.get(state);
    const isLocked = await isUnderOwnLock(undo);
    const found = await held(undo, summary);
    if (await handBack(undo, id, found)) return;
    mayHavePushed = false;
    await requirePushable(undo, summary, found);
    const newest = await client.states.export(state);
    undo.migration.stop.throwIfAborted();
    mayHavePushed = true;
    await mirrored.backend.push(newest, { lock: !isLocked });
    if (await handBack(undo, id, await held(undo, summary))) return;
    throw new LedgerError(
      'conflict',
      'push_unconfirmed',
      `After the push, ${location} does not hold what was pushed.`,
      {
        remedy: 'See who else writes there, and run this again.',
      },
    );
  } catch (error) {
    const isReleased =
      !mayHavePushed &&
      (await client.locks.release(state, { id }).then(
        () => true,
        () => false,
      ));
    if (!isReleased)
      remark(
        `${state} stays held in tfledger. Run this again to finish, or "tfledger unlock" to go on using it here.`,
      );
    throw error;
  }
}

/** The SDK finds a lock that this directory's settings do not use. The engine has the credentials that the SDK may lack. */
async function releaseOwnLocks(undo: Undo): Promise<Pick<MoveOutcome, 'locks' | 'warnings'>> {
  const { migration, mirrored, location } = undo;
  const [id, { dynamodb_table: configured }] = [lockIdOf(undo), mirrored.config];
  const [locks, warnings]: [string[], string[]] = [[], []];
  const places = await migration.homes.locksOf(
    location,
    migration.lockTable ?? (typeof configured === 'string' ? configured : undefined),
  );
  if (!places) return { locks, warnings };
  for (const place of [places.file, ...(places.table ? [places.table] : [])]) {
    try {
      if (await releaseLock(place, (info) => readLockInfo(info).id === id)) locks.push(place.description);
    } catch (error) {
      if (!(error instanceof LedgerError)) throw error;
      warnings.push(`The lock ${id} may still stand in ${place.description}. ${error.message}`);
    }
  }
  if ((await mirrored.backend.standingLock())?.id !== id) return { locks, warnings };
  await mirrored.backend.forceUnlock(id);
  return { locks: [...locks, location], warnings };
}

async function previewUndo(undo: Undo, summary: StateSummary): Promise<void> {
  const { client, state, location } = undo;
  await isUnderOwnLock(undo);
  const found = await held(undo, summary);
  const { lineage, serial } = found ? scan(found) : {};
  if (lineage !== summary.lineage || serial !== summary.serial?.toString())
    await requirePushable(undo, summary, found);
  const [lock] = await client.locks.list({ state }).all();
  if (lock && lock.reason !== HOLD_REASON)
    throw new LedgerError(
      'conflict',
      'state_locked',
      `${state} is locked by ${lock.actor}, so it cannot move to ${location} now.`,
      { remedy: 'Wait for its holder.' },
    );
}

/** Each step finds out for itself whether it is still needed, so this can be repeated after any failure. */
export function moveBack(migration: Migration, move: Move, summary: StateSummary): Promise<MoveOutcome> {
  const { client } = migration.connection;
  const isHosted = summary.migratedFrom !== undefined;
  return throughEngine(migration, move, async (mirrored) => {
    const undo = { ...move, migration, client, mirrored };
    if (isHosted) await (migration.dryRun ? previewUndo(undo, summary) : pushBack(undo));
    return {
      ...move,
      status: isHosted ? (migration.dryRun ? 'ready' : 'undone') : 'unchanged',
      ...(migration.dryRun ? { locks: [], warnings: [] } : await releaseOwnLocks(undo)),
      version: (await client.states.get(move.state)).version,
      consumers: await consumersOf(client, move.state, { inLedger: true }),
    };
  });
}
