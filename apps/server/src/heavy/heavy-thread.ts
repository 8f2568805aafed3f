import { Worker } from 'node:worker_threads';
import type { HeavyQueries, Invocation } from '#bus';
import type { Operation, RestOperation } from '#contract';
import { hasCode, LedgerError, parseJson } from '#core';
import type { Environment } from '#local';
import type { HeavyWorker, OnError, ReadModelSettings } from '#store';
import {
  asBuffer,
  HEAVY_OPERATIONS,
  JsonText,
  received,
  SERVER_THREAD,
  WORKER_THREAD,
  type FromWorker,
  type Job,
  type ToWorker,
  type WorkerSettings,
} from './messages.js';

/** The thread holds whole states in memory, so it ends when it has had no work for this long. */
const IDLE_MS = 60_000;

/** For the event that it is in the middle of. After this, that state is projected again at the next start. */
const MAX_STOP_MS = 20_000;

interface Running {
  readonly worker: Worker;
  readonly exited: Promise<void>;
}

interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

function endedBy(cause: unknown): LedgerError {
  if (cause === undefined)
    return new LedgerError('unavailable', 'shutting_down', 'The worker thread has stopped.', {
      remedy: 'Try again.',
    });
  const how = hasCode(cause, 'ERR_WORKER_OUT_OF_MEMORY') ? 'ran out of memory' : 'failed';
  return new LedgerError('internal', 'worker_failed', `The thread for large states ${how}.`, {
    remedy: "See the server's log. NODE_OPTIONS=--max-old-space-size=MB gives it more memory.",
    cause,
  });
}

/** The server's side of the thread for heavy states, which starts with the first job. */
export class HeavyThread implements HeavyWorker, HeavyQueries {
  private readonly counts = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  private readonly pending = new Map<number, Pending>();
  private running: Running | undefined;
  private stopping: Promise<void> | undefined;
  private idle: NodeJS.Timeout | undefined;
  private lastId = 0;
  private isClosed = false;

  constructor(
    private readonly env: Environment,
    private readonly onError: OnError,
  ) {}

  get waiting(): ReadModelSettings['waiting'] {
    return { counts: this.counts, thread: SERVER_THREAD };
  }

  async takeTurn(consumer: string, partition: string, upTo: number): Promise<void> {
    await this.perform({ kind: 'turn', consumer, partition, upTo });
  }

  isFileSound(): Promise<boolean> {
    return this.perform({ kind: 'check' }) as Promise<boolean>;
  }

  serves(operation: Operation): boolean {
    return HEAVY_OPERATIONS.includes(operation as RestOperation);
  }

  async answer({ operation, caller, input }: Invocation): Promise<unknown> {
    const served = operation as RestOperation;
    const job: Job = {
      kind: 'operation',
      operation: HEAVY_OPERATIONS.indexOf(served),
      caller,
      input: input as object,
    };
    const result = await this.perform(job);
    if (served.result.kind === 'nothing') return undefined;
    const bytes = asBuffer(result as Uint8Array);
    if (served.result.kind === 'file') return bytes;
    return served.result.kind === 'events' ? parseJson(bytes.toString()) : new JsonText(bytes);
  }

  async stop({ forGood = false } = {}): Promise<void> {
    this.isClosed ||= forGood;
    clearTimeout(this.idle);
    if (!this.running) return;
    const { worker, exited } = this.running;
    worker.postMessage('stop' satisfies ToWorker);
    const deadline = setTimeout(() => void worker.terminate(), MAX_STOP_MS);
    await (this.stopping = exited);
    clearTimeout(deadline);
  }

  private async perform(job: Job): Promise<unknown> {
    if (this.stopping) await this.stopping;
    if (this.isClosed) throw endedBy(undefined);
    clearTimeout(this.idle);
    const { worker } = (this.running ??= this.start());
    const id = ++this.lastId;
    try {
      return await new Promise((resolve, reject) => {
        this.pending.set(id, { resolve, reject });
        worker.postMessage({ id, job } satisfies ToWorker);
      });
    } finally {
      this.pending.delete(id);
      if (this.pending.size === 0) this.idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    }
  }

  private start(): Running {
    const workerData: WorkerSettings = { env: { ...this.env }, waitingWriters: this.counts };
    const worker = new Worker(new URL('heavy-worker.js', import.meta.url), { workerData });
    let cause: unknown;
    worker.on('error', (error) => this.onError((cause = error), { consumer: 'projections' }));
    worker.on('message', (message: FromWorker) => {
      if ('reported' in message) this.onError(received(message.reported), message.where);
      else if ('error' in message) this.pending.get(message.id)?.reject(received(message.error));
      else this.pending.get(message.id)?.resolve(message.result);
    });
    const exited = new Promise<void>((resolve) =>
      worker.once('exit', () => {
        [this.running, this.stopping] = [undefined, undefined];
        Atomics.store(this.counts, WORKER_THREAD, 0);
        for (const job of this.pending.values()) job.reject(endedBy(cause));
        resolve();
      }),
    );
    return { worker, exited };
  }
}
