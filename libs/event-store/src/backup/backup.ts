import type { Readable } from 'node:stream';
import { RollingHash } from '../checkpoint.js';
import type { EventStore } from '../port.js';
import { scanLog } from '../scan.js';
import { encodeFrames, type Frame } from './format.js';

/** The store as of one moment, while writers carry on. Payloads stay encrypted and keys stay wrapped. */
export function createBackup(store: EventStore): Readable {
  return encodeFrames(framesOf(store));
}

async function* framesOf(store: EventStore): AsyncGenerator<Frame> {
  const rolling = new RollingHash();
  // The scan stops at an end of the log, so never inside an append.
  for await (const record of scanLog(store)) {
    const { stream, revision, id, type, data, hash } = record;
    rolling.add(record);
    yield { kind: 'event', stream, revision, id, type, data, hash };
  }
  // A key is stored before any event that needs it, so reading keys last misses none.
  for (const name of await store.keyring.names()) {
    const value = await store.keyring.get(name);
    if (value) yield { kind: 'key', name, value };
  }
  yield { kind: 'end', ...rolling.checkpoint() };
}
