import type { StateOverview } from '../overview.js';
import type { AtQuery } from '../resources.js';
import type { ImportOutcome, ImportQuery, RejectedWrite, StateSummary, VersionSummary } from '../states.js';
import type { List } from './list.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class StatesApi {
  constructor(private readonly transport: Transport) {}

  /** With `all`, also deleted states and those never written. */
  list(query: { readonly all?: boolean } = {}): List<StateSummary> {
    return this.transport.list('/states', query);
  }

  /** The states, each with its last run and what needs attention. */
  overview(): List<StateOverview> {
    return this.transport.list('/overview');
  }

  get(state: string): Promise<StateSummary> {
    return this.transport.json('GET', statePath(state));
  }

  /** Hides the state from the engine; its history stays. */
  delete(state: string): Promise<void> {
    return this.transport.json('DELETE', statePath(state));
  }

  /** Oldest first. */
  versions(state: string): List<VersionSummary> {
    return this.transport.list(statePath(state, '/versions'));
  }

  /** A version's bytes as they were written, secrets and all. */
  export(state: string, query: AtQuery = {}): Promise<Uint8Array> {
    return this.transport.bytes(statePath(state, '/raw'), { query });
  }

  import(state: string, file: Uint8Array, query: ImportQuery = {}): Promise<ImportOutcome> {
    return this.transport.json('POST', statePath(state, '/imports'), { query, body: file });
  }

  rejectedWrites(state: string): List<RejectedWrite> {
    return this.transport.list(statePath(state, '/rejected-writes'));
  }

  exportRejected(state: string, number: number): Promise<Uint8Array> {
    return this.transport.bytes(statePath(state, `/rejected-writes/${number}/raw`));
  }
}
