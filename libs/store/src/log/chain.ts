import { createHmac } from 'node:crypto';
import { NO_STREAM, type NewRecord } from './port.js';

export type UnchainedRecord = Omit<NewRecord, 'hash'>;

/** The last record of a stream: what the next append is expected at, and chained to. */
export interface StreamTip {
  readonly revision: number;
  readonly hash: Buffer;
}

export const EMPTY_TIP: StreamTip = { revision: NO_STREAM, hash: Buffer.alloc(32) };

/** The keyed hash of the record that follows `tip`. It holds no position, so it survives a change of store. */
export function chainHash(key: Buffer, stream: string, tip: StreamTip, record: UnchainedRecord): Buffer {
  return createHmac('sha256', key)
    .update(tip.hash)
    .update(JSON.stringify([stream, tip.revision + 1, record.id, record.type]))
    .update(record.data)
    .digest();
}
