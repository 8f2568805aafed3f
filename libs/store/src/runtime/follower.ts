import { Semaphore } from 'async-mutex';
import { mergeMap, retry, timer, type Observable, type Subscription } from 'rxjs';
import { hasCode } from '#core';
import type { Ledger } from '../ledger.js';
import type { ReadModelDatabase } from './database.js';
import { isEnvironmental, reasonOf } from './failures.js';
import type { LogIndex } from './log-index.js';
import { findPartition, partitionsNamed, type Partitions } from './partitions.js';
import { saveProgress, unready, type Unready } from './progress.js';
import { toJson } from './query-builder.js';
import { SharedPass } from './shared-pass.js';
import { requireRunning } from './stopping.js';

/** Each may hold two versions of its state in memory. */
const MAX_TURNS_AT_ONCE = 8;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 30_000;

/** What follows the log: the projections together, or one reactor. */
export interface Consumer {
  readonly name: string;
  /** For a sentence. */
  readonly title: string;
  readonly partitions: Partitions;
  /** Does a bounded part of what the partition needs to reach a position. */
  takeTurn(partition: string, upTo: number): Promise<void>;
}

/** Hears of failures that no caller is told of in full. `setAside` says that the state now waits for a person. */
export type OnError = (error: unknown, where: { consumer: string; state?: string; setAside?: true }) => void;

/** The thread that has the heavy states. */
export interface HeavyWorker {
  takeTurn(consumer: string, partition: string, upTo: number): Promise<void>;
  isFileSound(): Promise<boolean>;
  /** A later job starts it again, unless it is `forGood`. */
  stop(options?: { readonly forGood: boolean }): Promise<void>;
}

export interface FollowerSettings {
  readonly ledger: Ledger;
  readonly database: ReadModelDatabase;
  readonly index: LogIndex;
  readonly stopping: AbortSignal;
  readonly onError: OnError;
  readonly worker?: HeavyWorker;
}

/** Takes a consumer through the partitions. Whoever waits for one takes its turns at once; a round does the rest. */
export class Follower {
  private readonly turns = new Map<string, Promise<void>>();
  private readonly slots = new Semaphore(MAX_TURNS_AT_ONCE);
  private readonly rounds = new SharedPass(() => this.round());
  private subscription: Subscription | undefined;

  constructor(
    readonly consumer: Consumer,
    private readonly settings: FollowerSettings,
  ) {}

  /** Makes a round at each signal. One that fails is made again, with backoff. */
  follow(signals: Observable<unknown>): void {
    const delay = (error: unknown, failures: number): Observable<unknown> => {
      this.settings.onError(error, { consumer: this.consumer.name });
      return timer(Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), MAX_RETRY_MS));
    };
    this.subscription = signals
      .pipe(
        mergeMap(() => this.rounds.run()),
        mergeMap((heavy) => Promise.all(heavy)),
        retry({ delay, resetOnSuccess: true }),
      )
      .subscribe();
  }

  /** Those of the partitions that more turns would bring up to the horizon. */
  behind(which: Partitions, horizon: number): Unready[] {
    return unready(this.settings.database.live, this.consumer.name, which, horizon).filter(
      ({ failure }) => !failure,
    );
  }

  /** Callers share a partition's turn, so it may end short of their horizon. */
  takeTurn(partition: string, horizon: number): Promise<void> {
    const turn =
      this.turns.get(partition) ?? this.turn(partition, horizon).finally(() => this.turns.delete(partition));
    this.turns.set(partition, turn);
    return turn;
  }

  /** Resolves when the partition has reached the horizon, or is set aside. */
  async drain(partition: string, horizon: number, { unlessHeavy = false } = {}): Promise<void> {
    const isDue = ({ heavy }: Unready): boolean => !(heavy && unlessHeavy);
    while (this.behind(partitionsNamed(partition), horizon).some(isDue))
      if (!(await this.advance(partition, horizon))) return;
  }

  /** Takes a turn. False for a reactor that cannot go on, because the state's projections are set aside. */
  async advance(partition: string, horizon: number): Promise<boolean> {
    try {
      await this.takeTurn(partition, horizon);
      return true;
    } catch (error) {
      if (hasCode(error, 'state_set_aside')) return false;
      throw error;
    }
  }

  /** Resolves when the work that has begun has ended. Abort `stopping` first. */
  async stop(): Promise<void> {
    this.subscription?.unsubscribe();
    await Promise.allSettled([this.rounds.idle(), ...this.turns.values()]);
  }

  /** Oldest first. It gives the work on heavy states, which it does not wait for. */
  private async round(): Promise<Promise<void>[]> {
    const horizon = await this.settings.index.catchUp();
    const behind = (): Unready[] => this.behind(this.consumer.partitions, horizon);
    const failures: unknown[] = [];
    for (const { name } of behind()) {
      await this.drain(name, horizon, { unlessHeavy: true }).catch((error: unknown) => {
        if (hasCode(error, 'store_unavailable', 'shutting_down')) throw error;
        failures.push(error);
      });
    }
    if (failures.length > 0) throw failures[0];
    const heavy = behind().flatMap(({ name, heavy }) => (heavy ? this.drain(name, horizon) : []));
    // Nobody listens any more once the server stops.
    void Promise.allSettled(heavy);
    return heavy;
  }

  private async turn(partition: string, horizon: number): Promise<void> {
    const { consumer } = this;
    const { ledger, database, stopping, onError, worker } = this.settings;
    requireRunning(stopping);
    // A damaged file may be replaced meanwhile, which is no fault of this state's.
    const { live } = database;
    const { heavy, erased_at: erasedAt = 0 } = findPartition(live, partition) ?? {};
    const upTo = Math.max(horizon, erasedAt);
    try {
      if (heavy && worker) await worker.takeTurn(consumer.name, partition, upTo);
      else await this.slots.runExclusive(() => consumer.takeTurn(partition, upTo));
    } catch (error) {
      if (isEnvironmental(error) || hasCode(error, 'state_set_aside') || !live.database.open) throw error;
      onError(error, { consumer: consumer.name, state: partition, setAside: true });
      const failure = toJson({
        since: ledger.clock().toISOString(),
        reason: reasonOf(error, consumer.title),
      });
      await database.writer.transaction((tables) =>
        saveProgress(tables, { partition, consumer: consumer.name, failure }),
      );
    }
  }
}
