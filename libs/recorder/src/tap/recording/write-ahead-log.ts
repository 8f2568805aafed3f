import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { refusedByChecks, unrecoveredRun, type BatchReceipt } from '#contract';
import { LedgerError, messageOf, type Clock } from '#core';
import { MAX_BATCH_RECORDS, type RecordBatch, type RunRecord } from '#recording';
import { CommitGroup } from './commit-group.js';
import type { Spool } from './spool-file.js';

export interface WriteAheadOptions {
  /** Must fail in bounded time. */
  readonly send: (batch: RecordBatch) => Promise<BatchReceipt>;
  readonly spool: Spool;
  readonly clock: Clock;
  readonly firstRecord: number;
  readonly heartbeatMs: number;
  /** How long an outage may last before the run is given up. */
  readonly retryForMs: number;
  readonly warn: (text: string) => void;
}

/** A function is called when its batch is made: building many records at once costs far less than one at a time. */
type LazyRecord = RunRecord | (() => RunRecord);

interface Entry {
  record: LazyRecord;
  /** The size of the provider's message behind it. */
  readonly bytes: number;
}

const LAZY_FLUSH_MS = 250;
/** An empty heartbeat adds a third as much to the log as a batch does. */
const HEARTBEATS_PER_DEFERRAL = 2;
const FIRST_RETRY_MS = 100;
const MAX_RETRY_MS = 2000;
/** JSON can be several times the size of the message that it describes. */
const BATCH_BYTES = 4 * 1024 * 1024;
const MAX_QUEUED_RECORDS = 20 * MAX_BATCH_RECORDS;
const MAX_QUEUED_BYTES = 16 * BATCH_BYTES;
/** Recovery loads a whole run. Past either bound it starts nothing more, but its results are still sent. */
const MAX_RUN_RECORDS = 1_000_000;
const MAX_RUN_BYTES = 1024 ** 3;

export function isTransient(error: unknown): boolean {
  return !(error instanceof LedgerError) || ['unavailable', 'rate-limited', 'internal'].includes(error.kind);
}

/**
 * A run's records on their way to the server: in order, one batch at a time, so that records which arrive
 * during one commit share the next. While the server is away they are kept in the spool.
 */
export class WriteAheadLog {
  private readonly halting = new AbortController();
  private readonly progress = new EventEmitter().setMaxListeners(0);
  private readonly group = new CommitGroup();
  private readonly timer: NodeJS.Timeout;
  /** Starts with record number `acknowledged`. */
  private readonly queue: Entry[] = [];
  private queuedBytes = 0;
  private sentBytes = 0;
  private acknowledged: number;
  private spooled: number;
  /** Records below this number have someone waiting for them. */
  private urgent = 0;
  /** Records below this number go with the next tick. */
  private due = 0;
  private lastSentAt: number;
  private lastRecordsAt: number;
  private outageSince: number | undefined;
  private givenUp = false;
  private sending: Promise<void> | undefined;

  constructor(private readonly options: WriteAheadOptions) {
    this.acknowledged = this.spooled = options.firstRecord;
    this.lastSentAt = this.lastRecordsAt = this.now();
    this.timer = setInterval(() => this.tick(), Math.min(LAZY_FLUSH_MS, options.heartbeatMs));
  }

  /** Aborts, with a LedgerError, when the run must stop: it is fenced off, blocked or too large, or the server stayed away. */
  get halted(): AbortSignal {
    return this.halting.signal;
  }

  /** Queues a record that nothing waits for. */
  note(record: LazyRecord, bytes = 0): void {
    this.due = this.end + 1;
    this.defer(record, bytes);
  }

  /** Queues a record that can wait for a full batch or a later heartbeat, as each batch adds to the log for good. */
  defer(record: LazyRecord, bytes = 0): void {
    this.queue.push({ record, bytes });
    this.queuedBytes += bytes;
    if (this.givenUp) this.spoolQueue();
  }

  /** Resolves when the record is durable, on the server or in the spool. */
  async save(record: RunRecord, bytes = 0): Promise<void> {
    const end = this.sendNow(record, bytes);
    if (this.outageSince !== undefined) this.spoolQueue();
    await this.until(() => Math.max(this.acknowledged, this.spooled) >= end || this.givenUp);
  }

  /** Resolves when the server has the record and the run may go on. */
  async confirm(record: RunRecord, bytes = 0, stop?: AbortSignal): Promise<void> {
    const end = this.sendNow(record, bytes);
    await this.until(() => this.acknowledged >= end || this.halted.aborted, stop);
    this.halted.throwIfAborted();
  }

  /** Resolves when the server has every record so far, or has been given up. */
  async flushAll(): Promise<void> {
    const end = (this.urgent = this.end);
    if (this.acknowledged < end) void this.flush();
    await this.until(() => this.acknowledged >= end || this.givenUp);
  }

  /** Resolves when the queue is within its bounds. */
  room(): Promise<void> {
    return this.until(
      () => this.givenUp || (this.queue.length < MAX_QUEUED_RECORDS && this.queuedBytes < MAX_QUEUED_BYTES),
    );
  }

  /** Sends what is left. Resolves with whether the server has every record; if not, the spool is kept. */
  async close(): Promise<boolean> {
    clearInterval(this.timer);
    const end = (this.urgent = this.end);
    await this.sending;
    if (this.acknowledged < end) await this.flush();
    if (this.givenUp) return false;
    if (this.spooled > this.options.firstRecord) this.options.spool.remove();
    return true;
  }

  private get end(): number {
    return this.acknowledged + this.queue.length;
  }

  private now(): number {
    return this.options.clock().getTime();
  }

  private sendNow(record: RunRecord, bytes: number): number {
    const end = (this.urgent = this.end + 1);
    this.note(record, bytes);
    this.group.join();
    void this.flush();
    return end;
  }

  private async until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    while (!condition()) await once(this.progress, 'progress', { signal });
  }

  private tick(): void {
    const { heartbeatMs } = this.options;
    const needsHeartbeat = this.now() - this.lastSentAt >= heartbeatMs;
    const isOverdue = this.now() - this.lastRecordsAt >= HEARTBEATS_PER_DEFERRAL * heartbeatMs;
    const sendsAll = (needsHeartbeat && isOverdue) || this.queuedBytes >= BATCH_BYTES;
    const inFullBatches = this.end - (this.queue.length % MAX_BATCH_RECORDS);
    this.urgent = sendsAll ? this.end : Math.max(this.urgent, this.due, inFullBatches);
    if (needsHeartbeat || this.acknowledged < this.urgent) void this.flush();
  }

  private flush(): Promise<void> {
    return (this.sending ??= this.sendUrgent());
  }

  private async sendUrgent(): Promise<void> {
    let delayMs = FIRST_RETRY_MS;
    do {
      if (await this.group.commit(async () => this.givenUp || this.sendBatch())) continue;
      await sleep(delayMs);
      delayMs = Math.min(2 * delayMs, MAX_RETRY_MS);
    } while (!this.givenUp && (this.acknowledged < this.urgent || this.outageSince !== undefined));
    this.sending = undefined;
  }

  private async sendBatch(): Promise<boolean> {
    const isHeartbeat = this.acknowledged >= this.urgent && this.outageSince === undefined;
    const records = isHeartbeat ? [] : this.batchAt(0);
    this.lastSentAt = this.now();
    if (records.length > 0) this.lastRecordsAt = this.lastSentAt;
    try {
      const { fenced, blockedBy, refusedBy } = await this.options.send({ first: this.acknowledged, records });
      if (this.outageSince !== undefined) this.options.warn('The ledger is back.');
      this.outageSince = undefined;
      this.drop(records.length);
      if (refusedBy) this.halting.abort(refusedByChecks(refusedBy));
      if (fenced && records.at(-1)?.type !== 'RunFinished') this.halting.abort(fencedError());
      if (blockedBy) this.halting.abort(unrecoveredRun(blockedBy));
      if (this.acknowledged > MAX_RUN_RECORDS || this.sentBytes > MAX_RUN_BYTES)
        this.halting.abort(tooLargeError());
      return true;
    } catch (error) {
      this.noteFailure(error);
      return this.givenUp;
    } finally {
      this.progress.emit('progress');
    }
  }

  private noteFailure(error: unknown): void {
    const { retryForMs, warn } = this.options;
    if (this.outageSince === undefined && isTransient(error)) {
      warn(
        `${messageOf(error)} No new change starts until the ledger is back; trying for ${retryForMs / 1000} s.`,
      );
    }
    this.outageSince ??= this.now();
    this.givenUp = !isTransient(error) || this.now() - this.outageSince >= retryForMs;
    this.spoolQueue();
    if (!this.givenUp) return;
    const message = `The run could not be recorded. ${messageOf(error)}`;
    this.halting.abort(new LedgerError('unavailable', 'recording_failed', message, { cause: error }));
  }

  private spoolQueue(): void {
    try {
      for (this.spooled = Math.max(this.spooled, this.acknowledged); this.spooled < this.end;) {
        const records = this.batchAt(this.spooled - this.acknowledged);
        this.options.spool.append({ first: this.spooled, records });
        this.spooled += records.length;
      }
      if (this.givenUp) this.drop(this.queue.length);
    } catch (error) {
      // The engine still gets its results in the end, and keeps them in errored.tfstate.
      this.options.warn(`The spool cannot be written: ${messageOf(error)}`);
    }
  }

  private batchAt(index: number): RunRecord[] {
    let bytes = 0;
    const entries = this.queue.slice(index, index + MAX_BATCH_RECORDS);
    return entries
      .filter((entry, at) => (bytes += entry.bytes) <= BATCH_BYTES || at === 0)
      .map((entry) => (entry.record = typeof entry.record === 'function' ? entry.record() : entry.record));
  }

  private drop(count: number): void {
    for (const { bytes } of this.queue.splice(0, count)) {
      this.queuedBytes -= bytes;
      this.sentBytes += bytes;
    }
    this.acknowledged += count;
  }
}

function tooLargeError(): LedgerError {
  return new LedgerError(
    'too-large',
    'run_too_large',
    'This run has recorded a million records or 1 GiB of provider messages, so it starts nothing more.',
    { remedy: 'Work on a part at a time with -target, or pass --no-tap.' },
  );
}

function fencedError(): LedgerError {
  return new LedgerError(
    'conflict',
    'run_fenced',
    'This run was recovered or dismissed, or the token that started it was revoked, so it may change nothing more.',
    {
      remedy: 'Plan again.',
    },
  );
}
