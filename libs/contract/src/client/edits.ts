import type {
  EditOutcome,
  RollbackOutcome,
  RollbackPreview,
  RollbackRequest,
  TaintRequest,
} from '../edits.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class EditsApi {
  constructor(private readonly transport: Transport) {}

  taint(state: string, body: TaintRequest): Promise<EditOutcome> {
    return this.transport.json('POST', statePath(state, '/taint'), { body });
  }

  untaint(state: string, body: TaintRequest): Promise<EditOutcome> {
    return this.transport.json('POST', statePath(state, '/untaint'), { body });
  }

  previewRollback(state: string, version: number): Promise<RollbackPreview> {
    return this.transport.json('GET', statePath(state, '/rollback'), { query: { version } });
  }

  rollback(state: string, body: RollbackRequest): Promise<RollbackOutcome> {
    return this.transport.json('POST', statePath(state, '/rollback'), { body });
  }
}
