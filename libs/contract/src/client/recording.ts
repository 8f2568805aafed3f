import type { ArtifactKind, RecordBatch } from '../../../recording/src/records.js';
import type { BatchReceipt, RunSession, StartRun } from '../recording.js';
import { runPath, statePath } from './paths.js';
import type { Transport } from './transport.js';

/** What a runner calls. Everything but `start` needs a client with the token of the run. */
export class RecordingApi {
  constructor(private readonly transport: Transport) {}

  start(state: string, request: StartRun): Promise<RunSession> {
    return this.transport.json('POST', statePath(state, '/runs'), { body: request });
  }

  /** Safe to repeat. */
  append(id: string, batch: RecordBatch, signal?: AbortSignal): Promise<BatchReceipt> {
    return this.transport.json('POST', runPath(id, '/records'), { body: batch, signal });
  }

  upload(id: string, kind: ArtifactKind, bytes: Uint8Array, signal?: AbortSignal): Promise<void> {
    return this.transport.json('PUT', runPath(id, `/artifacts/${kind}`), { body: bytes, signal });
  }
}
