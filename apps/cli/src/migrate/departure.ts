import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { LedgerError } from '#core';
import type { MirroredState } from '#recorder';
import { inDirectoryOf } from '../editor.js';
import { readLockInfo } from '../mirror/lock-spans.js';
import type { LockPlace } from '../mirror/s3/locks.js';
import type { History } from '../mirror/source.js';
import type { Migration } from './migration.js';
import { lockedByAnother, ownLockIn, type Move } from './moved-lock.js';

/** How a state is to leave its backend, as far as looking tells. */
export interface Departure extends Move {
  /** Where the lock is to be taken. */
  readonly locks: readonly LockPlace[];
  /** What the user must agree to. */
  readonly risks: readonly string[];
}

const CANNOT_STOP =
  'cannot be stopped: tfledger can leave no lock in this backend. Stop them first, or their writes will not reach the moved state.';

export function holdsNoState(location: string): LedgerError {
  return new LedgerError('conflict', 'nothing_to_migrate', `${location} holds no state, as seen from here.`, {
    remedy: 'Run this on the machine, and with the credentials, that reach it.',
  });
}

/** Gives `use` the backend as the engine reaches it, or fails if this is not the state's directory. */
export function throughEngine<Result>(
  { connection, site }: Migration,
  move: Move,
  use: (mirrored: MirroredState) => Promise<Result>,
): Promise<Result> {
  return inDirectoryOf(connection, move, site, (mirrored) => {
    if (mirrored) return use(mirrored);
    throw new LedgerError(
      'conflict',
      'wrong_directory',
      `This takes the engine, and this directory's backend is not ${move.location}.`,
      {
        remedy:
          'Run it in the directory that has that backend block and is initialised for it, with its credentials.',
      },
    );
  });
}

/** A pull decrypts, and the ledger would then serve in clear what the engine expects to be encrypted. */
export async function requireMovableByPull({ isEncrypted, backend, location }: MirroredState): Promise<void> {
  if (isEncrypted) {
    throw new LedgerError(
      'conflict',
      'state_encrypted',
      'OpenTofu encrypts this state, and this backend gives it only decrypted.',
      {
        remedy:
          'Let the engine move it under a new name: change the backend block, and run "tofu init -migrate-state".',
      },
    );
  }
  const lock = await backend.standingLock();
  if (lock) throw lockedByAnother(location, lock);
}

async function fromS3(migration: Migration, move: Move, history: History): Promise<Departure | undefined> {
  const places = await migration.homes.locksOf(move.location, migration.lockTable);
  if (!places) return undefined;
  const { file, table } = places;
  const hasLockFiles = history.locks.length > 0;
  const locks = table ? [table, ...(hasLockFiles ? [file] : [])] : [file];
  const risks: string[] = [];
  for (const place of locks) {
    const own = await ownLockIn(place, move);
    const { who, created } = readLockInfo(own ?? '');
    if (own !== undefined)
      risks.push(
        `${who} began to migrate ${move.state} at ${created}. If that was into another ledger, the state would now have two homes.`,
      );
  }
  if (table && !(await table.isInUse()))
    risks.push(
      `No engine has written ${move.location} with a lock in ${table.description}, so a lock there may stop no pipeline.`,
    );
  if (!table && !hasLockFiles) {
    risks.push(
      `${move.location} shows no sign of lock files, and a lock file stops only pipelines that set use_lockfile. ` +
        'If they lock in DynamoDB, name the table with --lock-table.',
    );
  }
  return { ...move, locks, risks: [...new Set(risks)] };
}

function requireFileUnlocked(path: string): void {
  const info = join(dirname(path), `.${basename(path)}.lock.info`);
  if (!existsSync(info)) return;
  throw new LedgerError('conflict', 'state_locked', `An engine is at work on ${path}, or was killed there.`, {
    remedy: `Wait for it or, if it is dead, remove ${info}.`,
  });
}

/** Changes nothing, and fails where the move would. */
export async function planDeparture(migration: Migration, move: Move): Promise<Departure> {
  const { location } = move;
  const unstoppable = { ...move, locks: [], risks: [`Pipelines that use ${location} ${CANNOT_STOP}`] };
  const downloads = await migration.homes.downloadsFor(location);
  if (!downloads) {
    await throughEngine(migration, move, requireMovableByPull);
    return unstoppable;
  }
  const history = await downloads.source.historyAt(location);
  if (history?.obstacle) throw history.obstacle;
  if (!history?.versions.at(-1)?.size) throw holdsNoState(location);
  if (location.startsWith('file://')) requireFileUnlocked(history.key);
  return (await fromS3(migration, move, history)) ?? unstoppable;
}
