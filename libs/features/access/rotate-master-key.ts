import type { Principal } from '#core';
import type { Ledger } from '#store';
import { KEYS_STREAM, type MasterKeyRotated } from './domain/keys.js';

/** Returns how many keyring entries were rewrapped. No event or payload changes. */
export async function rotateMasterKey({ keyring, journal }: Ledger, { actor }: Principal): Promise<number> {
  const event: MasterKeyRotated = { type: 'MasterKeyRotated', data: { rewrapped: await keyring.rotate() } };
  await journal.record(KEYS_STREAM, { actor }, event);
  return event.data.rewrapped;
}
