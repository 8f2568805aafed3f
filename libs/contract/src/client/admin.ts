import type { PurgeReport, RotationReport } from '../admin.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class AdminApi {
  constructor(private readonly transport: Transport) {}

  /** The whole store, still encrypted. If the iteration fails, what it gave is not a backup. */
  backup(): AsyncIterable<Uint8Array> {
    return this.transport.chunks('/backup');
  }

  /** Rewraps every key with the server's TFLEDGER_NEW_MASTER_KEY. */
  rotateMasterKey(): Promise<RotationReport> {
    return this.transport.json('POST', '/master-key/rotate');
  }

  /** Erases a deleted state for good. */
  purge(state: string): Promise<PurgeReport> {
    return this.transport.json('POST', statePath(state, '/purge'));
  }
}
