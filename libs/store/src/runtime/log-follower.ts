import { setTimeout as sleep } from 'node:timers/promises';
import {
  defer,
  firstValueFrom,
  from,
  mergeMap,
  retry,
  throwError,
  timeout,
  timer,
  type Observable,
  type Subscription,
} from 'rxjs';
import { LedgerError } from '#core';
import { LOG_START, type EventStore, type LogPage, type Position } from '../log/port.js';

const PAGE_SIZE = 200;
const MAX_WAIT_MS = 60_000;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 30_000;

/** What follows the log: the projections together, or one reactor. */
export interface LogConsumer {
  /** Types that it is not given. */
  readonly skipTypes?: readonly string[];
  /** Types that it is given, but that start no pass. */
  readonly quietTypes?: readonly string[];
  /** How far it has got. */
  position(): Position;
  /** Takes a page that was read at `from`. False if its position has changed since, so that the page must be read again. */
  consume(page: LogPage, from: Position): Promise<boolean>;
  /** When to start a pass that nobody waits for. */
  pace(appended: Observable<unknown>): Observable<unknown>;
  /** How long to leave the log alone between two looks at it. An apply waits for each append, and shares the thread. */
  restMs(): number;
  /** Called when a pass reaches the log's end. */
  caughtUp?(): void;
  /** What a caller is told who has waited too long. */
  readonly behind: { readonly code: string; readonly message: string };
}

/** Feeds the log to a consumer, in passes from its position to the end. A failed pass is tried again, with backoff. */
export class LogFollower {
  private lastTask: Promise<unknown> = Promise.resolve();
  private queuedPass: Promise<void> | undefined;
  private subscription: Subscription | undefined;
  private stopped = false;

  constructor(
    private readonly store: EventStore,
    private readonly consumer: LogConsumer,
  ) {}

  /** `onError` hears of failures while nobody is waiting. */
  start(onError: (error: unknown) => void): void {
    const { store, consumer } = this;
    const skipTypes = [...(consumer.skipTypes ?? []), ...(consumer.quietTypes ?? [])];
    const rest = (): Promise<void> => sleep(consumer.restMs());
    const delay = (error: unknown, failures: number): Observable<unknown> => {
      onError(error);
      return timer(Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), MAX_RETRY_MS));
    };
    this.subscription = defer(() =>
      consumer.pace(store.subscribe({ after: consumer.position(), skipPayloads: true, skipTypes, rest })),
    )
      .pipe(
        mergeMap(() => this.pass()),
        retry({ delay, resetOnSuccess: true }),
      )
      .subscribe();
  }

  /** Resolves once everything that was committed before the call is consumed. */
  catchUp(): Promise<void> {
    const { code, message } = this.consumer.behind;
    const remedy = 'Try again shortly. The backend is not affected.';
    const behind = (): Observable<never> =>
      throwError(() => new LedgerError('unavailable', code, message, { remedy }));
    return firstValueFrom(from(this.pass()).pipe(timeout({ first: MAX_WAIT_MS, with: behind })));
  }

  /** Runs a task between passes. */
  enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.lastTask.then(task);
    this.lastTask = result.catch(() => undefined);
    return result;
  }

  readPage(after: Position): Promise<LogPage> {
    this.requireRunning();
    return this.store.readAll({
      after,
      limit: PAGE_SIZE,
      skipPayloads: true,
      skipTypes: this.consumer.skipTypes,
    });
  }

  /** A consumer calls this between events, so that stopping does not wait for a whole page. */
  requireRunning(): void {
    if (!this.stopped) return;
    throw new LedgerError('unavailable', 'shutting_down', 'The server is shutting down.', {
      remedy: 'Try again.',
    });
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

  private async drain(): Promise<void> {
    for (let scanned = LOG_START, atEnd = false; !atEnd;) {
      const saved = this.consumer.position();
      const page = await this.readPage(saved > scanned ? saved : scanned);
      if (page.records.length > 0 && !(await this.consumer.consume(page, saved))) continue;
      ({ next: scanned, atEnd } = page);
    }
    this.consumer.caughtUp?.();
  }
}
