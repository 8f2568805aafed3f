import { randomUUID } from 'node:crypto';
import { inflateRawSync } from 'node:zlib';
import { hasCode } from '#core';
import { Keyring, openEventStore, scanLog, Vaults } from '#store';
import { unpackEnvelope } from '../../libs/store/src/journal/packed-envelope.js';
import { ChainedLog } from '../../libs/store/src/log/chained-log.js';
import { PAYLOAD_STREAM_PREFIX } from '../../libs/store/src/log/port.js';
import { PackStore } from '../../libs/store/src/payloads/pack-store.js';
import { PARTS_SUFFIX } from '../../libs/store/src/payloads/parts/part-store.js';
import type { Ledger } from './ledger.js';

/** What is in no pack, or is in several cut into parts. */
const STORED_PAYLOAD = /\{"key":"[^"]+","(?:inline|recipe)":[^}]+\}/g;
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
  const packs = new PackStore(new ChainedLog(store, keyring.chainKey), randomUUID);
  const vaults = new Vaults(keyring, packs);
  // What was purged cannot be read by anyone.
  const unlessPurged = (reading: Promise<Buffer>) =>
    reading.catch((error) => (hasCode(error, 'key_destroyed') ? Buffer.alloc(0) : Promise.reject(error)));
  const readPack = async (id: string, revision: number) =>
    packs.read(id, (await keyring.find(id.replace(PARTS_SUFFIX, ''))).data, revision);
  const parts: Buffer[] = [];
  for await (const { stream, revision, data } of scanLog(store)) {
    if (stream.startsWith(PAYLOAD_STREAM_PREFIX)) {
      parts.push(await unlessPurged(readPack(stream.slice(PAYLOAD_STREAM_PREFIX.length), revision)));
      continue;
    }
    const { z } = JSON.parse(data.toString());
    const envelope = z === undefined ? data : unpackEnvelope(stream, z);
    parts.push(envelope);
    for (const ref of envelope.toString().match(STORED_PAYLOAD) ?? [])
      parts.push(await unlessPurged(vaults.get(JSON.parse(ref))));
  }
  await store.close();
  const text = Buffer.concat([...parts, ...parts.flatMap(inflated)]).toString('latin1');
  return [
    text,
    ...(text.match(BASE64) ?? []).map((run) => Buffer.from(run, 'base64').toString('latin1')),
  ].join('\n');
}
