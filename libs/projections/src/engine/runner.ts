import { setTimeout as sleep } from 'node:timers/promises';
import {
  auditTime,
  BehaviorSubject,
  debounceTime,
  filter,
  firstValueFrom,
  from,
  merge,
  share,
  timeout,
  throwError,
  type Subscription,
} from 'rxjs';
import { LedgerError } from '#core';
import type { Ledger } from '#ledger';
import { breathing, LOG_START, type LogPage, type Position } from '#store';
import { belongsTo, readCheckpoint, resetTables, saveCheckpoint } from './checkpoint.js';
import { whenNotBusy } from './database.js';
import { projectRecord } from './project-record.js';
import type { Projection } from './projection.js';
import type { Sql } from './sql.js';

const PAGE_SIZE = 200;
const MAX_WAIT_MS = 60_000;

/**
 * Queries catch up by themselves, so unless someone follows the log, projecting waits for a pause in the
 * writing. A busy apply, which waits for each of its appends, then does not share the thread with it.
 */
const QUIET_MS = 200;
const MAX_LAG_MS = 15_000;
const FOLLOWED_LAG_MS = 25;
/** These types are only ever appended together with a RecordsStored. */
const SIGNS_OF_WRITING = { skipPayloads: true, skipTypes: ['CallStarted', 'CallSucceeded'] };

function stopping(): LedgerError {
  return new LedgerError('unavailable', 'shutting_down', 'The server is shutting down.', {
    remedy: 'Try again.',
  });
}

function lagging(): LedgerError {
  return new LedgerError(
    'unavailable',
    'read_models_behind',
    'The read models are still catching up with the log.',
    {
      remedy: 'Try again shortly. The backend is not affected.',
    },
  );
}

/**
 * Feeds the log to the projections. The checkpoint is saved with their rows and read again for every page,
 * so processes that share a data directory never project an event twice.
 */
export class ProjectionRunner {
  /** How far the log had been projected when a pass last reached its end. */
  readonly progress = new BehaviorSubject<Position>(LOG_START);
  private lastTask: Promise<unknown> = Promise.resolve();
  private queuedPass: Promise<void> | undefined;
  private subscription: Subscription | undefined;
  private stopped = false;

  constructor(
    private readonly sql: Sql,
    private readonly ledger: Ledger,
    private readonly projections: readonly Projection[],
  ) {}

  async start(onError: (error: unknown) => void): Promise<void> {
    const { store, newId } = this.ledger;
    const found = readCheckpoint(this.sql);
    if (!(await belongsTo(store, found))) {
      await this.transaction(() => {
        if (readCheckpoint(this.sql)?.epoch === found?.epoch)
          resetTables(this.sql, this.projections, newId());
      });
    }
    const pass = (): void => void this.pass().catch((error: unknown) => this.stopped || onError(error));
    const rest = (): Promise<void> => sleep(this.progress.observed ? 0 : QUIET_MS / 2);
    const appended = store.subscribe({ after: this.position(), ...SIGNS_OF_WRITING, rest }).pipe(share());
    this.subscription = merge(
      appended.pipe(debounceTime(QUIET_MS)),
      appended.pipe(auditTime(MAX_LAG_MS)),
      appended.pipe(
        auditTime(FOLLOWED_LAG_MS),
        filter(() => this.progress.observed),
      ),
    ).subscribe({ next: pass, error: onError });
  }

  /** Resolves once everything committed before the call is projected. */
  catchUp(): Promise<void> {
    return firstValueFrom(
      from(this.pass()).pipe(timeout({ first: MAX_WAIT_MS, with: () => throwError(lagging) })),
    );
  }

  /** One transaction, so that no query ever sees a state with only some of its secrets. Returns the event count. */
  rebuild(): Promise<number> {
    return this.enqueue(() =>
      this.transaction(async () => {
        resetTables(this.sql, this.projections, this.ledger.newId());
        let events = 0;
        for (let after = LOG_START, atEnd = false; !atEnd;) {
          const page = await this.readPage(after);
          await this.project(page);
          events += page.records.length;
          ({ next: after, atEnd } = page);
        }
        return events;
      }),
    );
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.subscription?.unsubscribe();
    await this.lastTask;
  }

  /** Callers share a pass that has not begun, so the queue holds one however many wait. */
  private pass(): Promise<void> {
    return (this.queuedPass ??= this.enqueue(() => {
      this.queuedPass = undefined;
      return this.drain();
    }));
  }

  private enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.lastTask.then(task);
    this.lastTask = result.catch(() => undefined);
    return result;
  }

  private async drain(): Promise<void> {
    for (let scanned = LOG_START, atEnd = false; !atEnd;) {
      const saved = this.position();
      const page = await this.readPage(saved > scanned ? saved : scanned);
      if (page.records.length > 0 && !(await this.projectIfStillAt(saved, page))) continue;
      ({ next: scanned, atEnd } = page);
    }
    this.progress.next(this.position());
  }

  private projectIfStillAt(position: Position, page: LogPage): Promise<boolean> {
    return this.transaction(async () => {
      if (this.position() !== position) return false;
      await this.project(page);
      return true;
    });
  }

  private async project({ records }: LogPage): Promise<void> {
    const yieldTurn = breathing();
    const breathe = (): Promise<void> | undefined =>
      this.stopped ? Promise.reject(stopping()) : yieldTurn();
    for (const record of records) {
      await breathe();
      await projectRecord(record, this.projections, { sql: this.sql, ledger: this.ledger, breathe });
    }
    const last = records.at(-1);
    if (last) saveCheckpoint(this.sql, last);
  }

  private readPage(after: Position): Promise<LogPage> {
    if (this.stopped) throw stopping();
    return this.ledger.store.readAll({ after, limit: PAGE_SIZE, skipPayloads: true });
  }

  private position(): Position {
    return readCheckpoint(this.sql)?.position ?? LOG_START;
  }

  private async transaction<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    await whenNotBusy(() => this.sql.run('BEGIN IMMEDIATE'));
    try {
      const result = await work();
      this.sql.run('COMMIT');
      return result;
    } finally {
      if (this.sql.database.inTransaction) this.sql.run('ROLLBACK');
    }
  }
}
