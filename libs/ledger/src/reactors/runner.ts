import { join } from 'node:path';
import {
  auditTime,
  BehaviorSubject,
  concatMap,
  defer,
  filter,
  firstValueFrom,
  merge,
  mergeMap,
  retry,
  Subject,
  Subscription,
  tap,
  throwError,
  timeout,
  timer,
  type Observable,
} from 'rxjs';
import { hasCode, LedgerError, type Recorded } from '#core';
import { RUN_TRAFFIC } from '#domain';
import { LOG_START, type EventStore, type Position, type StoredRecord } from '#store';
import { decodeEvent } from '../envelope.js';
import { bookmarkedPosition, saveBookmark } from './bookmark.js';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 30_000;
const SAVE_EVERY_MS = 1000;
/** An apply waits for each of its appends, and should not share the thread with a read after every one. */
const REST_MS = 250;
const MAX_WAIT_MS = 60_000;
const PAGE_SIZE = 500;
const FILTER = { skipPayloads: true, skipTypes: RUN_TRAFFIC };

/** No later attempt would succeed, and one state's damage must not hold up the others. */
const HOPELESS = ['event_damaged', 'payload_damaged', 'history_damaged', 'key_destroyed'];

export interface Reactor {
  /** Names the file of its checkpoint. */
  readonly name: string;
  /**
   * Gets every event but `RUN_TRAFFIC` in commit order, on every server, and again after a crash or a lost
   * data directory.
   * To act once, it must decide from its target stream whether the event was already dealt with.
   */
  react(event: Recorded): Promise<void>;
}

/** Feeds the log to a reactor from this server's checkpoint. A failed event is tried again, with backoff. */
export class ReactorRunner {
  private readonly progress = new BehaviorSubject<Position>(LOG_START);
  private readonly waiters = new BehaviorSubject(0);
  private readonly failures = new Subject<unknown>();
  private readonly subscription = new Subscription();
  private readonly bookmarkPath: string;
  private reacting: Promise<unknown> = Promise.resolve();
  private unsaved: StoredRecord | undefined;

  constructor(
    private readonly reactor: Reactor,
    private readonly store: EventStore,
    directory: string,
    private readonly onError: (error: unknown) => void,
  ) {
    this.bookmarkPath = join(directory, 'reactors', `${reactor.name}.json`);
  }

  async start(): Promise<void> {
    this.progress.next(await bookmarkedPosition(this.bookmarkPath, this.store));
    const delay = (error: unknown, failures: number): Observable<unknown> => {
      this.onError(error);
      this.failures.next(error);
      return timer(Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), MAX_RETRY_MS));
    };
    this.subscription.add(
      defer(() => this.follow())
        .pipe(
          retry({ delay, resetOnSuccess: true }),
          auditTime(SAVE_EVERY_MS),
          concatMap(() => this.save()),
        )
        .subscribe(),
    );
  }

  /** Resolves once the reactor has dealt with everything committed before the call; fails if it fails. */
  async catchUp(): Promise<void> {
    this.waiters.next(this.waiters.value + 1);
    try {
      for (let after = this.progress.value, atEnd = false; !atEnd;) {
        const page = await this.store.readAll({ after, limit: PAGE_SIZE, ...FILTER });
        await this.reach(page.records.at(-1)?.position ?? LOG_START);
        ({ next: after, atEnd } = page);
      }
    } finally {
      this.waiters.next(this.waiters.value - 1);
    }
  }

  async stop(): Promise<void> {
    this.subscription.unsubscribe();
    await this.reacting;
    await this.save();
  }

  private follow(): Observable<void> {
    let newest = this.progress.value;
    const ready = async (): Promise<void> => {
      await firstValueFrom(this.progressTo(newest));
    };
    const rest = (): Promise<unknown> =>
      firstValueFrom(merge(timer(REST_MS), this.waiters.pipe(filter((count) => count > 0))));
    return this.store.subscribe({ after: newest, ...FILTER, ready, rest }).pipe(
      tap(({ position }) => (newest = position)),
      concatMap((record) => {
        const reaction = this.reactTo(record);
        this.reacting = reaction.catch(() => undefined);
        return reaction;
      }),
    );
  }

  private async reactTo(record: StoredRecord): Promise<void> {
    try {
      await this.reactor.react(decodeEvent(record).event);
    } catch (error) {
      if (!HOPELESS.some((code) => hasCode(error, code))) throw error;
      if (!hasCode(error, 'key_destroyed')) this.onError(error);
    }
    this.unsaved = record;
    this.progress.next(record.position);
  }

  private progressTo(position: Position): Observable<Position> {
    return this.progress.pipe(filter((reached) => reached >= position));
  }

  private reach(position: Position): Promise<unknown> {
    const behind = (): LedgerError =>
      new LedgerError('unavailable', 'reactor_behind', `The ${this.reactor.name} reactor is catching up.`, {
        remedy: 'Try again shortly. The backend is not affected.',
      });
    const failed = this.failures.pipe(mergeMap((error) => throwError(() => error)));
    return firstValueFrom(
      merge(this.progressTo(position), failed).pipe(
        timeout({ first: MAX_WAIT_MS, with: () => throwError(behind) }),
      ),
    );
  }

  private async save(): Promise<void> {
    const record = this.unsaved;
    this.unsaved = undefined;
    if (record) await saveBookmark(this.bookmarkPath, record).catch(this.onError);
  }
}
