import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { LedgerError, parseJson, stringifyJson } from '#core';
import type { RecordBatch } from './records.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const LINE = /^tfledger-spool-1 (\S+) ([\w+/=]+) \.$/;

/**
 * A spool keeps the batches that the server did not acknowledge, one to a line. Each line starts with a
 * line break of its own, so a write cut short by a kill cannot damage the one after it.
 */
export function spoolLine(runId: string, key: Uint8Array, batch: RecordBatch): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(runId));
  const sealed = [nonce, cipher.update(stringifyJson(batch), 'utf8'), cipher.final(), cipher.getAuthTag()];
  return `\ntfledger-spool-1 ${runId} ${Buffer.concat(sealed).toString('base64')} .`;
}

function completeLines(spool: Uint8Array): { runId: string; sealed: string }[] {
  const lines = legacyHookDecode(spool)
    .split('\n')
    .map((line) => LINE.exec(line.trim()))
    .flatMap((match) => (match?.[1] && match[2] ? [{ runId: match[1], sealed: match[2] }] : []));
  if (lines.length > 0) return lines;
  throw new LedgerError('invalid', 'bad_spool', 'The file holds no spooled records.', {
    remedy: 'Give the .spool file that the interrupted run named when it lost the server.',
  });
}

/** The spool's batches, in the order of their records. */
export function readSpool(runId: string, key: Uint8Array, spool: Uint8Array): RecordBatch[] {
  const batches = completeLines(spool).map((line) => {
    if (line.runId !== runId) {
      throw new LedgerError('invalid', 'bad_spool', `The spool belongs to another run than ${runId}.`, {
        remedy: 'A spool is named after its run: recover that run, or give the right file.',
      });
    }
    return open(runId, key, Buffer.from(line.sealed, 'base64'));
  });
  return batches.sort((a, b) => a.first - b.first);
}

function open(runId: string, key: Uint8Array, sealed: Buffer): RecordBatch {
  try {
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(runId)).setAuthTag(sealed.subarray(-TAG_BYTES));
    const clear = Buffer.concat([
      decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)),
      decipher.final(),
    ]);
    return parseJson(clear.toString()) as unknown as RecordBatch;
  } catch {
    throw new LedgerError('invalid', 'bad_spool', `The spool of run ${runId} is damaged.`, {
      remedy: 'Copy it again from the machine that wrote it, or recover without it.',
    });
  }
}
