import type { Readable } from 'node:stream';
import type { VerifyReport } from '#contract';
import { verifyLog } from '#features/audit';
import { dataDirectory, type Environment } from '#local';
import { checkBackup, Keyring, MasterKeys, openEventStore, restoreBackup } from '#store';
import { masterKeySource, readNewMasterKey } from './credentials.js';

export interface RestoreOptions {
  readonly env: Environment;
  /** Called more than once: the backup is read to its end before anything is written. */
  readonly open: () => Readable;
  readonly onProgress: (events: number, total: number) => void;
}

/** It has no route, because a server that starts on an empty store makes it a ledger of its own. */
export async function restoreLedger({ env, open, onProgress }: RestoreOptions): Promise<VerifyReport> {
  const backup = await checkBackup(open);
  const [masterKey, newMasterKey] = [masterKeySource(env)('existing'), readNewMasterKey(env)];
  const masterKeys = new MasterKeys(masterKey, newMasterKey);
  for (const [name, entry] of backup.keys) masterKeys.unwrap(name, entry);

  const store = await openEventStore({ dataDirectory: dataDirectory(env), url: env.TFLEDGER_STORE });
  try {
    await restoreBackup(store, backup, (events) => onProgress(events, backup.checkpoint.events));
    const { chainKey } = await Keyring.open(store, () => masterKey, newMasterKey);
    return await verifyLog(store, chainKey, backup.checkpoint);
  } finally {
    await store.close();
  }
}
