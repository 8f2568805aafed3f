import { randomUUID } from 'node:crypto';
import { dataDirectory, type Environment } from '#local';
import { Ledger, openEventStore } from '#store';
import { masterKeySource, readNewMasterKey } from './credentials.js';
import { FORMATS } from './features.js';
import { readLimits } from './settings.js';

export async function openLedger(env: Environment): Promise<Ledger> {
  const limits = readLimits(env);
  const store = await openEventStore({ dataDirectory: dataDirectory(env), url: env.TFLEDGER_STORE });
  try {
    return await Ledger.open({
      store,
      formats: FORMATS,
      masterKey: masterKeySource(env),
      newMasterKey: readNewMasterKey(env),
      limits,
      clock: () => new Date(),
      newId: randomUUID,
    });
  } catch (error) {
    await store.close();
    throw error;
  }
}
