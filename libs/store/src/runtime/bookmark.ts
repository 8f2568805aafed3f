import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { LOG_START, type EventStore, type Position, type StoredRecord } from '../log/port.js';
import { recordAt } from '../log/scan.js';

/** Names an event and not its position, so it cannot mislead after the store is replaced or restored. */
type Bookmark = Pick<StoredRecord, 'stream' | 'revision' | 'id'>;

export async function saveBookmark(path: string, { stream, revision, id }: Bookmark): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, JSON.stringify({ stream, revision, id }));
}

/** A missing, torn or foreign bookmark gives the start of the log, which costs only time. */
export async function bookmarkedPosition(path: string, store: EventStore): Promise<Position> {
  const bookmark = await readFile(path, 'utf8')
    .then((text) => JSON.parse(text) as Bookmark | null)
    .catch(() => undefined);
  if (!bookmark?.stream) return LOG_START;
  const record = await recordAt(store, bookmark.stream, bookmark.revision);
  return record && record.id === bookmark.id ? record.position : LOG_START;
}
