import { randomUUID } from 'node:crypto';
import { inflateRawSync } from 'node:zlib';
import { hasCode } from '#core';
import { Keyring, openEventStore, scanLog, Vaults } from '#store';
import { ChainedLog } from '../../libs/store/src/log/chained-log.js';
import { PAYLOAD_STREAM_PREFIX } from '../../libs/store/src/log/port.js';
import { PackStore } from '../../libs/store/src/payloads/pack-store.js';
import type { Ledger } from './ledger.js';

const INLINE_PAYLOAD = /\{"key":"[^"]+","inline":"[^"]+"\}/g;
const BASE64 = /[A-Za-z0-9+/]{16,}/g;

/** A run's records are deflated before they are sealed. */
function inflated(payload: Buffer): Buffer[] {
  try {
    return [inflateRawSync(payload)];
  } catch {
    return [];
  }
}

/** Stops the server, and returns every event and payload of its store in clear, with what base64 in them decodes to. */
export async function decryptEverything(ledger: Ledger): Promise<string> {
  await ledger.kill('SIGTERM');
  const store = await openEventStore({ dataDirectory: ledger.dataDir });
  const keyring = await Keyring.open(store, () => Buffer.from(ledger.env.TFLEDGER_MASTER_KEY!, 'base64'));
  const vaults = new Vaults(keyring, new PackStore(new ChainedLog(store, keyring.chainKey), randomUUID));
  // What was purged cannot be read by anyone.
  const read: Vaults['get'] = (ref) =>
    vaults
      .get(ref)
      .catch((error) => (hasCode(error, 'key_destroyed') ? Buffer.alloc(0) : Promise.reject(error)));
  const parts: Buffer[] = [];
  for await (const { stream, revision, data } of scanLog(store)) {
    if (stream.startsWith(PAYLOAD_STREAM_PREFIX)) {
      parts.push(await read({ key: stream.slice(PAYLOAD_STREAM_PREFIX.length), packs: [revision] }));
      continue;
    }
    parts.push(data);
    for (const ref of data.toString().match(INLINE_PAYLOAD) ?? []) parts.push(await read(JSON.parse(ref)));
  }
  await store.close();
  const text = Buffer.concat([...parts, ...parts.flatMap(inflated)]).toString('latin1');
  return [
    text,
    ...(text.match(BASE64) ?? []).map((run) => Buffer.from(run, 'base64').toString('latin1')),
  ].join('\n');
}
