import type { EditOutcome } from '../edits.js';
import type { ForgetOrphans, OrphanList, OrphansQuery } from '../orphans.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class OrphansApi {
  constructor(private readonly transport: Transport) {}

  /** Fails with `no_recorded_plan` when there is nothing to go by. */
  list(state: string, query: OrphansQuery = {}): Promise<OrphanList> {
    return this.transport.json('GET', statePath(state, '/orphans'), { query });
  }

  /** Drops orphans from the state, and destroys nothing. */
  forget(state: string, body: ForgetOrphans = {}): Promise<EditOutcome> {
    return this.transport.json('POST', statePath(state, '/orphans/forget'), { body });
  }
}
