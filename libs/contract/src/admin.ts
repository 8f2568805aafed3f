import type { Transport } from './client/transport.js';
import { operation, returns } from './declaring/operation.js';

export interface RotationReport {
  /** How many keyring entries the old master key still wrapped. */
  readonly rewrapped: number;
}

export interface PurgeReport {
  readonly state: string;
  /** How many versions were erased. */
  readonly versions: number;
}

export const adminOperations = {
  backup: operation('GET /backup', {
    summary: 'Every event, payload and wrapped key, as of one moment',
    needs: 'administer',
    wholeStore: true,
    result: returns.download('application/gzip'),
  }),
  rotateMasterKey: operation('POST /master-key/rotate', {
    summary: "Rewrap every key with the server's TFLEDGER_NEW_MASTER_KEY",
    needs: 'administer',
    wholeStore: true,
    result: returns.json<RotationReport>('RotationReport'),
  }),
  purgeState: operation('POST /states/:state/purge', {
    summary: 'Erase a deleted state by destroying its keys',
    needs: 'administer',
    result: returns.json<PurgeReport>('PurgeReport'),
  }),
};

export class AdminApi {
  constructor(private readonly transport: Transport) {}

  /** The whole store, still encrypted. If the iteration fails, what it gave is not a backup. */
  backup(): AsyncIterable<Uint8Array> {
    return this.transport.download(adminOperations.backup, {});
  }

  /** Rewraps every key with the server's TFLEDGER_NEW_MASTER_KEY. */
  rotateMasterKey(): Promise<RotationReport> {
    return this.transport.call(adminOperations.rotateMasterKey, {});
  }

  /** Erases a deleted state for good. */
  purge(state: string): Promise<PurgeReport> {
    return this.transport.call(adminOperations.purgeState, { state });
  }
}
