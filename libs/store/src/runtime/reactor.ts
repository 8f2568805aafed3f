import { auditTime, type Observable } from 'rxjs';
import { hasCode, LedgerError, type Recorded } from '#core';
import type { Ledger } from '../ledger.js';
import { LOG_START, type LogPage, type Position, type StoredRecord } from '../log/port.js';
import { bookmarkedPosition, saveBookmark } from './bookmark.js';
import { LogFollower, type LogConsumer } from './log-follower.js';

const REST_MS = 250;

/** No later attempt would succeed, and one state's damage must not hold up the others. */
const HOPELESS = ['event_damaged', 'payload_damaged', 'history_damaged', 'key_destroyed'];

export interface Reactor {
  /** Names the file of its checkpoint. */
  readonly name: string;
  readonly skipTypes?: readonly string[];
  /**
   * Gets every other event in commit order, on every server, and again after a crash or a lost data directory.
   * To act once, it must decide from its target stream whether the event was already dealt with.
   */
  react(event: Recorded): Promise<void>;
}

/** Gives the log to a reactor, from this server's bookmark. */
export class ReactorConsumer implements LogConsumer {
  readonly follower: LogFollower;
  readonly skipTypes: readonly string[] | undefined;
  private reached = LOG_START;

  constructor(
    private readonly reactor: Reactor,
    private readonly ledger: Pick<Ledger, 'store' | 'formats'>,
    private readonly bookmarkPath: string,
    private readonly onError: (error: unknown) => void,
  ) {
    this.follower = new LogFollower(ledger.store, this);
    this.skipTypes = reactor.skipTypes;
  }

  async start(): Promise<void> {
    this.reached = await bookmarkedPosition(this.bookmarkPath, this.ledger.store);
    this.follower.start(this.onError);
  }

  position(): Position {
    return this.reached;
  }

  async consume({ records }: LogPage): Promise<boolean> {
    let done: StoredRecord | undefined;
    try {
      for (const record of records) {
        this.follower.requireRunning();
        await this.reactTo(record);
        done = record;
        this.reached = record.position;
      }
      return true;
    } finally {
      if (done) await saveBookmark(this.bookmarkPath, done).catch(this.onError);
    }
  }

  pace(appended: Observable<unknown>): Observable<unknown> {
    return appended.pipe(auditTime(0));
  }

  restMs(): number {
    return REST_MS;
  }

  behind(): LedgerError {
    return new LedgerError(
      'unavailable',
      'reactor_behind',
      `The ${this.reactor.name} reactor is catching up.`,
      {
        remedy: 'Try again shortly. The backend is not affected.',
      },
    );
  }

  private async reactTo(record: StoredRecord): Promise<void> {
    try {
      await this.reactor.react(this.ledger.formats.decode(record).event);
    } catch (error) {
      if (!hasCode(error, ...HOPELESS)) throw error;
      if (!hasCode(error, 'key_destroyed')) this.onError(error);
    }
  }
}
