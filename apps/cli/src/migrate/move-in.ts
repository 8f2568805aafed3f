import type { CopyOutcome, Mirror } from '#contract';
import { LedgerError, messageOf } from '#core';
import { copyHistory } from '../mirror/copy-history.js';
import type { Downloads } from '../mirror/downloads.js';
import { emptyTally, type Tally } from '../mirror/outcome.js';
import { ProgressLines } from '../mirror/progress.js';
import { warningsSinceMove } from '../mirror/since-move.js';
import { changedMeanwhile } from '../mirror/source.js';
import { remark } from '../output/terminal.js';
import { consumersOf } from './consumers.js';
import { holdsNoState, requireMovableByPull, throughEngine, type Departure } from './departure.js';
import { whoAmI } from '../who-am-i.js';
import type { Migration, MoveOutcome } from './migration.js';
import { lockInfoOf, releaseLock, takeLock, type Move } from './moved-lock.js';
import { storedBytes } from './old-homes.js';

async function mirrorOf({ connection }: Migration, { state, location }: Move): Promise<Mirror> {
  const mirror = await connection.client.mirrors.find(location);
  if (mirror?.state === state) return mirror;
  throw new LedgerError('conflict', 'state_changed', `${state} is no longer the mirror of ${location}.`);
}

/** Whatever the history's cursor says, the version that moves is the one that the backend holds at this moment. */
async function copyNewest(
  migration: Migration,
  move: Move,
  server: string | undefined,
  read: () => Promise<Buffer | undefined>,
): Promise<CopyOutcome> {
  const { state, location } = move;
  const { version: after } = await mirrorOf(migration, move);
  const bytes = await read();
  if (!bytes) throw holdsNoState(location);
  const copied = await migration.connection.client.mirrors.copyPulled(state, bytes, {
    location,
    after,
    server,
    stored: true,
  });
  if (copied.outcome === 'older' || copied.version < after) throw changedMeanwhile();
  return copied;
}

/** The backend's history can only be added while the state is a mirror. */
async function copyFromStore(
  migration: Migration,
  move: Move,
  downloads: Downloads,
  tally: Tally,
): Promise<CopyOutcome> {
  const { connection, stop } = migration;
  const mirror = await mirrorOf(migration, move);
  const history = await downloads.source.historyAt(move.location);
  if (!history?.versions.at(-1)?.size) throw holdsNoState(move.location);
  await copyHistory(
    { client: connection.client, downloads, progress: new ProgressLines(), stop },
    mirror,
    history,
    tally,
  );
  return copyNewest(migration, move, downloads.source.server, () => storedBytes(downloads, move.location));
}

function copyThroughEngine(migration: Migration, move: Move): Promise<CopyOutcome> {
  return throughEngine(migration, move, async (mirrored) => {
    await requireMovableByPull(mirrored);
    return copyNewest(migration, move, mirrored.server, () => mirrored.backend.pull());
  });
}

/** A lock that stays by mistake only stops pipelines. One that goes by mistake gives the state two homes. */
async function releaseAfterFailure(migration: Migration, departure: Departure, info: string): Promise<void> {
  try {
    if ((await mirrorOf(migration, departure)).migrated) return;
    for (const place of departure.locks) await releaseLock(place, (standing) => standing === info);
  } catch (error) {
    remark(
      `Warning: the lock on ${departure.location} may still stand. ${messageOf(error)}`,
      'Run "tfledger migrate" again to finish, or with --undo to release it.',
    );
  }
}

function lockInfoFor({ connection }: Migration, move: Move): string {
  return lockInfoOf(move, whoAmI(), new Date(), connection.temporary ? undefined : connection.url);
}

/** Finds a write by a pipeline that takes no lock. */
async function lookBack({ connection, homes }: Migration, { state, location }: Move): Promise<string[]> {
  try {
    const downloads = await homes.downloadsFor(location);
    const history = await downloads?.source.historyAt(location);
    return downloads && history ? await warningsSinceMove(connection.client, downloads, state, history) : [];
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    return [`Whether ${location} was written after the move is not known. ${error.message}`];
  }
}

export async function moveIn(migration: Migration, departure: Departure): Promise<MoveOutcome> {
  const { connection, homes, stop } = migration;
  const { state, location, locks } = departure;
  const [info, tally] = [lockInfoFor(migration, departure), emptyTally()];
  let moved: Mirror;
  try {
    for (const place of locks) await takeLock(place, departure, info);
    const downloads = await homes.downloadsFor(location);
    const { version } = await (downloads
      ? copyFromStore(migration, departure, downloads, tally)
      : copyThroughEngine(migration, departure));
    stop.throwIfAborted();
    moved = await connection.client.mirrors.migrate(state, { location, expectedVersion: version });
  } catch (error) {
    if (locks.length > 0) await releaseAfterFailure(migration, departure, info);
    throw error;
  }
  return {
    ...{ state, location, status: 'migrated', version: moved.version, leftOut: tally.leftOut },
    locks: locks.map(({ description }) => description),
    consumers: await consumersOf(connection.client, state),
    warnings: [...tally.warnings, ...(await lookBack(migration, departure))],
  };
}

/** A repeat can add the lock in a table that was not named at first. */
export async function revisit(migration: Migration, move: Move, version: number): Promise<MoveOutcome> {
  const { connection, homes, lockTable, dryRun } = migration;
  const table = lockTable && !dryRun ? (await homes.locksOf(move.location, lockTable))?.table : undefined;
  if (table) await takeLock(table, move, lockInfoFor(migration, move));
  return {
    ...{ ...move, status: 'unchanged', version, locks: table ? [table.description] : [] },
    consumers: await consumersOf(connection.client, move.state),
    warnings: await lookBack(migration, move),
  };
}

export async function previewMove(
  { connection }: Migration,
  { state, location, locks, risks }: Departure,
): Promise<MoveOutcome> {
  const [run] = (await connection.client.runs.unrecovered(state).page()).items;
  return {
    ...{ state, location, status: 'ready', locks: locks.map(({ description }) => description) },
    consumers: await consumersOf(connection.client, state),
    warnings: [
      ...risks,
      ...(run
        ? [`Run ${run.id} has results that the state may lack, so it must end or be recovered first.`]
        : []),
    ],
  };
}
