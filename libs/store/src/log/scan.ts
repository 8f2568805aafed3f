import { setImmediate as nextTurn } from 'node:timers/promises';
import { LOG_START, type EventStore, type StoredRecord } from './port.js';

const PAGE_RECORDS = 500;

/** The log as it was when the scan began, in commit order. It holds one page at a time, and lets other work run between pages. */
export async function* scanLog(
  store: EventStore,
  { skipPayloads = false } = {},
): AsyncGenerator<StoredRecord> {
  const end = await store.end();
  for (let after = LOG_START; ;) {
    const page = await store.readAll({ after, limit: PAGE_RECORDS, skipPayloads });
    yield* page.records.filter(({ position }) => position <= end);
    if (page.atEnd || page.next >= end) return;
    after = page.next;
    await nextTurn();
  }
}

export async function hasEvents(store: EventStore): Promise<boolean> {
  return !(await scanLog(store).next()).done;
}

export async function recordAt(
  store: EventStore,
  stream: string,
  revision: number,
): Promise<StoredRecord | undefined> {
  const [record] = await store.readStream(stream, { direction: 'forwards', from: revision, limit: 1 });
  return record?.revision === revision ? record : undefined;
}
