import type { EventStore, StoredRecord } from '../log/port.js';
import { eventDamaged, type Decoded, type StreamFormats } from './formats.js';

/** An append that reaches a multiple of this many events always stores its head, which bounds a load. */
const HEAD_INTERVAL = 32;

/** Whether `count` events after the one at `revision` may go without their head. */
export function mayOmitHead(revision: number, count: number): boolean {
  return ((revision + 1) % HEAD_INTERVAL) + count < HEAD_INTERVAL;
}

/** The stream up to `last`, oldest first, from its newest event that has a head, or from its start if none has. */
export async function sinceLastHead(
  store: EventStore,
  formats: StreamFormats,
  last: StoredRecord,
): Promise<Decoded[]> {
  const range = { direction: 'backwards', from: last.revision, limit: HEAD_INTERVAL } as const;
  const found: Decoded[] = [];
  for (const record of await store.readStream(last.stream, range)) {
    if (record.revision !== last.revision - found.length) break;
    const decoded = formats.decode(record);
    found.unshift(decoded);
    if (decoded.head !== undefined || record.revision === 0) return found;
  }
  throw eventDamaged(last);
}
