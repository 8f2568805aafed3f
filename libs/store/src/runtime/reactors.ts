import { join } from 'node:path';
import { auditTime } from 'rxjs';
import { hasCode, type Recorded } from '#core';
import type { Ledger } from '../ledger.js';
import type { LogPage, StoredRecord } from '../log/port.js';
import { bookmarkedPosition, saveBookmark } from './bookmark.js';
import { LogFollower } from './log-follower.js';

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

/** The reactors of one server. Each has its own checkpoint, so one that fails holds up no other. */
export class Reactors {
  private readonly followers = new Map<string, LogFollower>();

  constructor(
    private readonly ledger: Pick<Ledger, 'store' | 'formats'>,
    private readonly directory: string,
    private readonly onError: (error: unknown, reactor: string) => void,
  ) {}

  /** Gives the log to a reactor, from this server's bookmark. */
  async start(reactor: Reactor): Promise<void> {
    const { name, skipTypes } = reactor;
    const onError = (error: unknown): void => this.onError(error, name);
    const bookmark = join(this.directory, 'reactors', `${name}.json`);
    let reached = await bookmarkedPosition(bookmark, this.ledger.store);
    const consume = async ({ records }: LogPage): Promise<boolean> => {
      let done: StoredRecord | undefined;
      try {
        for (const record of records) {
          follower.requireRunning();
          await this.give(reactor, record);
          done = record;
          reached = record.position;
        }
        return true;
      } finally {
        if (done) await saveBookmark(bookmark, done).catch(onError);
      }
    };
    const follower = new LogFollower(this.ledger.store, {
      skipTypes,
      consume,
      position: () => reached,
      pace: auditTime(0),
      restMs: () => REST_MS,
      behind: { code: 'reactor_behind', message: `The ${name} reactor is catching up.` },
    });
    this.followers.set(name, follower);
    follower.start(onError);
  }

  /** Resolves once the named reactor has dealt with everything committed before the call; fails if it fails. */
  catchUp(name: string): Promise<void> {
    const follower = this.followers.get(name);
    if (!follower) throw new Error(`No reactor is named ${name}`);
    return follower.catchUp();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.followers.values()].map((follower) => follower.stop()));
  }

  private async give(reactor: Reactor, record: StoredRecord): Promise<void> {
    try {
      await reactor.react(this.ledger.formats.decode(record).event);
    } catch (error) {
      if (!hasCode(error, ...HOPELESS)) throw error;
      if (!hasCode(error, 'key_destroyed')) this.onError(error, reactor.name);
    }
  }
}
