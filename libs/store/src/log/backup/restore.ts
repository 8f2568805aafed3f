import type { Readable } from 'node:stream';
import { hasCode, LedgerError } from '#core';
import { formatCheckpoint, RollingHash, type Checkpoint } from '../checkpoint.js';
import { MAX_APPEND_BYTES, type EventStore } from '../port.js';
import { hasEvents } from '../scan.js';
import { backupDamaged, decodeFrames, type EventFrame } from './format.js';

/** A keyring entry that exists only while a restore is unfinished. It holds that backup's checkpoint. */
const RESTORE_MARKER = 'restore';
const MAX_BATCH_RECORDS = 500;

/** A backup that has been read to its end and found whole. */
export interface CheckedBackup {
  readonly open: () => Readable;
  readonly checkpoint: Checkpoint;
  readonly keys: ReadonlyMap<string, Buffer>;
}

export async function checkBackup(open: () => Readable): Promise<CheckedBackup> {
  const rolling = new RollingHash();
  const keys = new Map<string, Buffer>();
  let end: Checkpoint | undefined;
  for await (const frame of decodeFrames(open())) {
    if (frame.kind === 'event') rolling.add(frame);
    else if (frame.kind === 'key') keys.set(frame.name, frame.value);
    else end = frame;
  }
  const checkpoint = rolling.checkpoint();
  if (end?.hash !== checkpoint.hash) throw backupDamaged('its events do not match its last entry');
  return { open, checkpoint, keys };
}

/** Fills an empty store. Every step can be repeated, so an interrupted restore is finished by running it again. */
export async function restoreBackup(
  store: EventStore,
  backup: CheckedBackup,
  onProgress?: (events: number) => void,
): Promise<void> {
  await claimStore(store, backup);
  let events = 0;
  for await (const { stream, revision, records } of batchesOf(backup)) {
    await store.append(stream, revision - 1, records).catch((error: unknown) => {
      throw hasCode(error, 'wrong_revision')
        ? backupDamaged(`revision ${revision} of ${stream} has no predecessor`)
        : error;
    });
    onProgress?.((events += records.length));
  }
  for (const [name, value] of backup.keys) await store.keyring.putIfAbsent(name, value);
  await store.keyring.destroy(RESTORE_MARKER);
}

/** Half a log looks like a whole, older one, so nothing may serve it. */
export async function requireNoUnfinishedRestore(store: EventStore): Promise<void> {
  if (await store.keyring.get(RESTORE_MARKER)) throw restoreUnfinished();
}

function restoreUnfinished(): LedgerError {
  return new LedgerError('conflict', 'restore_unfinished', 'A restore into this store has not finished.', {
    remedy: 'Run tfledger restore again with the same backup, or use another, empty store.',
  });
}

async function claimStore(store: EventStore, backup: CheckedBackup): Promise<void> {
  const names = await store.keyring.names();
  if (!names.includes(RESTORE_MARKER) && (names.length > 0 || (await hasEvents(store)))) {
    throw new LedgerError(
      'conflict',
      'store_not_empty',
      'The store already holds a ledger. Nothing was changed.',
      {
        remedy: 'Point TFLEDGER_DATA or TFLEDGER_STORE at a store that no server has started on.',
      },
    );
  }
  const marker = Buffer.from(formatCheckpoint(backup.checkpoint));
  if (!marker.equals(await store.keyring.putIfAbsent(RESTORE_MARKER, marker))) throw restoreUnfinished();
}

interface Batch {
  readonly stream: string;
  readonly revision: number;
  readonly records: EventFrame[];
  bytes: number;
}

/** Neighbours in one stream share an append. */
async function* batchesOf(backup: CheckedBackup): AsyncGenerator<Batch> {
  let batch: Batch | undefined;
  for await (const frame of decodeFrames(backup.open())) {
    if (frame.kind !== 'event') continue;
    if (!batch || !fits(frame, batch)) {
      if (batch) yield batch;
      batch = { stream: frame.stream, revision: frame.revision, records: [], bytes: 0 };
    }
    batch.records.push(frame);
    batch.bytes += frame.data.length;
  }
  if (batch) yield batch;
}

function fits(frame: EventFrame, { stream, revision, records, bytes }: Batch): boolean {
  const follows = frame.stream === stream && frame.revision === revision + records.length;
  return follows && records.length < MAX_BATCH_RECORDS && bytes + frame.data.length <= MAX_APPEND_BYTES;
}
