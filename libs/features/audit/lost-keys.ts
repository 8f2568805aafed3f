import type { VerifyFault } from '#contract';
import { categoryOf, hasCode } from '#core';
import { keyIdOf, stateHead } from '#features/states';
import { scanLog, type Ledger, type StoredRecord } from '#store';

/** The store is asked, as this process may still hold a key that is gone; a new one in its place opens nothing old. */
async function opensItsData({ store, vaults }: Ledger, key: string): Promise<boolean> {
  if (!(await store.keyring.get(key))) return false;
  try {
    await (await vaults.forReading(key)).readPack(0);
    return true;
  } catch (error) {
    if (hasCode(error, 'payload_damaged')) return false;
    throw error;
  }
}

/** The states that have versions but no key for them. The chain does not cover the keyring; check the chain first. */
export async function statesWithLostKeys(ledger: Ledger): Promise<VerifyFault[]> {
  const tails = new Map<string, StoredRecord>();
  for await (const record of scanLog(ledger.store, { skipPayloads: true })) {
    if (categoryOf(record.stream) === 'state') tails.set(record.stream, record);
  }
  const faults: VerifyFault[] = [];
  for (const tail of tails.values()) {
    const { state = '', stream, revision, type } = ledger.formats.decode(tail).event;
    const { latest, generation } = await stateHead(ledger, state);
    if (!latest || (await opensItsData(ledger, keyIdOf(state, generation)))) continue;
    faults.push({
      stream,
      revision,
      type,
      problem: `the key of ${state} is gone from the keyring, and it was not purged`,
    });
  }
  return faults;
}
