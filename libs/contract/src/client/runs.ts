import type { ArtifactKind } from '../../../recording/src/records.js';
import type { BatchReceipt, UnrecoveredRun } from '../recording.js';
import type { KeptRecovery, RecoverRun, RecoveryReport } from '../recovery.js';
import type { RevealQuery } from '../resources.js';
import type { CallQuery, RunCall, RunChange, RunDetail, RunSummary } from '../runs.js';
import { follow, type FollowOptions } from './event-stream.js';
import type { List } from './list.js';
import { runPath, statePath } from './paths.js';
import type { Transport } from './transport.js';

/** A run is named by its id, or by four or more characters from its start. */
export class RunsApi {
  constructor(private readonly transport: Transport) {}

  /** Newest first. */
  list(state: string): List<RunSummary> {
    return this.transport.list(statePath(state, '/runs'));
  }

  get(id: string, query: RevealQuery = {}): Promise<RunDetail> {
    return this.transport.json('GET', runPath(id), { query });
  }

  changes(id: string, query: RevealQuery = {}): List<RunChange> {
    return this.transport.list(runPath(id, '/changes'), query);
  }

  calls(id: string, query: CallQuery = {}): List<RunCall> {
    return this.transport.list(runPath(id, '/calls'), query);
  }

  /** Each call, and again whenever it changes. */
  followCalls(
    id: string,
    query: Omit<CallQuery, 'byChange' | 'reveal'> = {},
    options: FollowOptions = {},
  ): AsyncIterable<RunCall> {
    return follow(this.transport, runPath(id, '/calls/events'), query, options);
  }

  /** The plan's JSON or file, secrets and all. */
  artifact(id: string, kind: ArtifactKind): Promise<Uint8Array> {
    return this.transport.bytes(runPath(id, `/artifacts/${kind}`));
  }

  /** Oldest first. */
  unrecovered(state: string): List<UnrecoveredRun> {
    return this.transport.list(statePath(state, '/unrecovered-runs'));
  }

  previewRecovery(id: string): Promise<RecoveryReport> {
    return this.transport.json('GET', runPath(id, '/recovery'));
  }

  recover(id: string, request: RecoverRun = {}): Promise<RecoveryReport> {
    return this.transport.json('POST', runPath(id, '/recovery'), { body: request });
  }

  /** The report of each recovery or dismissal of the run, oldest first. */
  recoveries(id: string): List<KeptRecovery> {
    return this.transport.list(runPath(id, '/recoveries'));
  }

  uploadSpool(id: string, spool: Uint8Array): Promise<BatchReceipt> {
    return this.transport.json('POST', runPath(id, '/spool'), { body: spool });
  }
}
