import { pipeline, Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { decodeMultiStream, encode } from '@msgpack/msgpack';
import { LedgerError, messageOf } from '#core';
import type { Checkpoint } from '../checkpoint.js';
import { checkFormat, STORE_FORMAT } from '../errors.js';
import { MAX_APPEND_BYTES, type StoredRecord } from '../port.js';

const MAGIC = 'tfledger-backup';
const CHUNK_BYTES = 256 * 1024;
const DECODER_LIMITS = {
  maxBinLength: MAX_APPEND_BYTES,
  maxStrLength: 4096,
  maxArrayLength: 0,
  maxMapLength: 16,
  maxExtLength: 0,
};

export type EventFrame = { readonly kind: 'event' } & Omit<StoredRecord, 'position'>;

/** A backup is gzip over MessagePack maps: a header, every event in commit order, every key, and an end. */
export type Frame =
  | EventFrame
  | { readonly kind: 'key'; readonly name: string; readonly value: Buffer }
  | ({ readonly kind: 'end' } & Checkpoint);

/** A failure while reading `frames` fails the stream, and what was sent by then is not a valid backup. */
export function encodeFrames(frames: AsyncIterable<Frame>): Readable {
  async function* encoded(): AsyncGenerator<Uint8Array> {
    yield encode({ kind: MAGIC, format: STORE_FORMAT });
    for await (const frame of frames) yield encode(frame);
  }
  // Most of the bytes are ciphertext, which no level would shrink.
  return pipeline(
    Readable.from(encoded(), { objectMode: false }),
    createGzip({ level: 1, chunkSize: CHUNK_BYTES }),
    () => {},
  );
}

/** Gzip's checksum comes last, so frames can be trusted only once all of them have been read. */
export async function* decodeFrames(bytes: Readable): AsyncGenerator<Frame> {
  let started = false;
  try {
    const unzipped = pipeline(bytes, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
    for await (const value of decodeMultiStream<undefined>(unzipped, DECODER_LIMITS)) {
      if (started) yield frameOf(value);
      else checkHeader(value);
      started = true;
    }
  } catch (error) {
    if (error instanceof LedgerError) throw error;
    throw started ? backupDamaged(messageOf(error)) : notABackup();
  }
}

export function backupDamaged(reason: string): LedgerError {
  return new LedgerError('invalid', 'backup_damaged', `The backup is cut short or damaged (${reason}).`, {
    remedy: 'Copy it again in binary mode, or use another backup.',
  });
}

function notABackup(): LedgerError {
  return new LedgerError(
    'invalid',
    'not_a_backup',
    'The file is not a tfledger backup, or its beginning is damaged.',
    {
      remedy: 'Give a file exactly as tfledger backup wrote it. For a state file, use tfledger import.',
    },
  );
}

function checkHeader(value: unknown): void {
  const { kind, format } = Object(value) as { kind?: unknown; format?: unknown };
  if (kind !== MAGIC || typeof format !== 'number') throw notABackup();
  checkFormat('The backup', format);
}

function isFrame(value: unknown): value is Frame {
  const frame = Object(value) as Record<string, unknown>;
  const isText = (field: unknown): boolean => typeof field === 'string';
  const isBytes = (field: unknown): boolean => field instanceof Uint8Array;
  const isCount = (field: unknown): boolean => Number.isSafeInteger(field) && (field as number) >= 0;
  if (frame.kind === 'key') return isText(frame.name) && isBytes(frame.value);
  if (frame.kind === 'end') return isCount(frame.events) && isText(frame.hash);
  const { kind, stream, revision, id, type, data, hash } = frame;
  return (
    kind === 'event' && [stream, id, type].every(isText) && isCount(revision) && [data, hash].every(isBytes)
  );
}

/** The decoder's bytes are views into a buffer that it reuses, so they are copied. */
function frameOf(frame: unknown): Frame {
  if (!isFrame(frame)) throw backupDamaged('an entry is malformed');
  if (frame.kind === 'event')
    return { ...frame, data: Buffer.from(frame.data), hash: Buffer.from(frame.hash) };
  return frame.kind === 'key' ? { ...frame, value: Buffer.from(frame.value) } : frame;
}
