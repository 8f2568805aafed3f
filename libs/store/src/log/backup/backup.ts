import type { Readable } from 'node:stream';
import { RollingHash } from '../checkpoint.js';
import type { EventStore, StoredRecord } from '../port.js';
import { scanLog } from '../scan.js';
import { encodeFrames, type Frame } from './format.js';

/** The key that an event says is destroyed, if it says so. */
export type DestroyedKey = (record: StoredRecord) => string | undefined;

/** The store as of one moment, while writers carry on. Payloads stay encrypted and keys stay wrapped. */
export function createBackup(store: EventStore, destroyedKey?: DestroyedKey): Readable {
  return encodeFrames(framesOf(store, destroyedKey));
}

async function* framesOf(store: EventStore, destroyedKey?: DestroyedKey): AsyncGenerator<Frame> {
  const keysBefore = await readKeys(store);
  const rolling = new RollingHash();
  const destroyed = new Set<string | undefined>();
  for await (const record of scanLog(store)) {
    const { stream, revision, id, type, data, hash } = record;
    rolling.add(record);
    destroyed.add(destroyedKey?.(record));
    yield { kind: 'event', stream, revision, id, type, data, hash };
  }
  // A key is made before the events that need it, and destroyed after the event that says so. Both readings
  // together therefore hold what the copied events need, whatever was made or purged during the scan.
  for (const [name, value] of new Map([...keysBefore, ...(await readKeys(store))])) {
    if (!destroyed.has(name)) yield { kind: 'key', name, value };
  }
  yield { kind: 'end', ...rolling.checkpoint() };
}

async function readKeys({ keyring }: EventStore): Promise<Map<string, Buffer>> {
  const keys = new Map<string, Buffer>();
  for (const name of await keyring.names()) {
    const value = await keyring.get(name);
    if (value) keys.set(name, value);
  }
  return keys;
}
