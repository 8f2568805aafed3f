import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import {
  auditTime,
  debounceTime,
  defer,
  filter,
  ignoreElements,
  map,
  merge,
  mergeMap,
  share,
  startWith,
  type Observable,
} from 'rxjs';
import { hasCode } from '#core';
import type { Ledger } from '../ledger.js';
import { isCorruption } from '../sqlite-files.js';
import { readCheckpoint } from './checkpoint.js';
import { ReadModelDatabase } from './database.js';
import { Follower, type FollowerSettings, type HeavyWorker, type OnError } from './follower.js';
import { projectionLag, type ProjectionLag } from './lag.js';
import { LogIndex } from './log-index.js';
import { db, type Failure } from './own-tables.js';
import {
  ALL_PARTITIONS,
  listPartitions,
  partitionOfCategory,
  partitionsNamed,
  type Partitions,
} from './partitions.js';
import { clearFailures, PROJECTIONS, saveProgress, setAsidePartitions } from './progress.js';
import type { Projection } from './projection.js';
import { Projector } from './projector.js';
import { ReactorConsumer, type Reactor } from './reactors.js';
import type { Snapshot } from './snapshots.js';
import { View } from './view.js';
import type { WaitingWriters } from './writer.js';

/**
 * Queries catch up by themselves, so projecting waits for a pause in the writing. A busy apply, which waits
 * for each of its appends, then does not share the thread with it.
 */
const QUIET_MS = 200;
const MAX_LAG_MS = 15_000;
const FOLLOWED_LAG_MS = 25;
const REACTOR_LAG_MS = 100;
const HOLD_MS = 10;

export interface ReadModelSettings {
  /** Each event reaches them in this order. */
  readonly projections: readonly Projection[];
  readonly directory: string;
  readonly onError: OnError;
  /** Given on a server's own thread. */
  readonly worker?: HeavyWorker;
  /** Given on that thread and on the worker. */
  readonly waiting?: WaitingWriters;
  /** Set on the worker, which opens the server's file and does only what it is asked for. */
  readonly joins?: boolean;
  /** How long one state keeps the writer while others wait. */
  readonly holdMs?: number;
}

/**
 * This server's read models: a disposable file of tables, and how far each state has got in them. Progress is saved
 * with the rows, so threads and processes that share the file never project an event twice.
 */
export class ReadModels {
  private readonly stopping = new AbortController();
  private readonly index: LogIndex;
  private readonly followers = new Map<string, Follower>();
  private readonly following: FollowerSettings;
  private readonly rebuilding = new Mutex();
  /** The type of each new event, and nothing at the start. */
  private readonly appended: Observable<string | undefined>;
  private readonly shared: Partitions;
  private epoch: string | undefined;

  private constructor(
    readonly ledger: Ledger,
    private readonly database: ReadModelDatabase,
    private readonly settings: ReadModelSettings,
  ) {
    const { projections, onError, worker, joins, holdMs = HOLD_MS } = settings;
    const stopping = this.stopping.signal;
    const index = (this.index = new LogIndex(ledger, database, projections, stopping));
    this.following = { ledger, database, index, stopping, onError, worker };
    this.shared = partitionsNamed(
      ...projections.flatMap((one) => one.sharedCategories ?? []).map(partitionOfCategory),
    );
    this.appended = this.watchLog();
    const thread = worker ? 'server' : joins ? 'worker' : 'only';
    const claimant = { id: ledger.newId(), holdMs };
    const projector = new Projector({ ...this.following, projections, claimant, thread });
    this.followers.set(PROJECTIONS, new Follower(projector, this.following));
  }

  static async open(ledger: Ledger, settings: ReadModelSettings): Promise<ReadModels> {
    return new ReadModels(ledger, await ReadModelDatabase.open({ ledger, ...settings }), settings);
  }

  /** It gets a state's events when a query waits for it. */
  addReactor(reactor: Reactor): void {
    this.followers.set(
      reactor.name,
      new Follower(new ReactorConsumer(reactor, this.following), this.following),
    );
  }

  /** From now on the projections and these reactors keep up without being asked. What was set aside is tried again. */
  async follow(reactors: readonly Reactor[] = []): Promise<void> {
    if (this.setAside().size > 0) await this.database.writer.transaction(clearFailures);
    const { appended, index } = this;
    const forStreams = appended.pipe(
      auditTime(FOLLOWED_LAG_MS),
      filter(() => index.reached.observed),
      mergeMap(() => index.catchUp()),
      ignoreElements(),
    );
    this.followerOf(PROJECTIONS).follow(
      merge(
        appended.pipe(startWith(undefined), debounceTime(QUIET_MS)),
        appended.pipe(auditTime(MAX_LAG_MS)),
        forStreams,
      ),
    );
    for (const reactor of reactors) {
      this.addReactor(reactor);
      const wanted = appended.pipe(filter((type) => type === undefined || reactor.wants(type)));
      this.followerOf(reactor.name).follow(wanted.pipe(startWith(undefined), auditTime(REACTOR_LAG_MS)));
    }
  }

  /** Rises as events are appended. */
  get progress(): number {
    return this.index.reached.value;
  }

  /** Emits once there are events that were not there at `seen`. */
  progressBeyond(seen: number): Observable<number> {
    return this.index.reached.pipe(filter((position) => position > seen));
  }

  async read<Result>(use: (view: View) => Promise<Result>): Promise<Result> {
    const { database, index, shared } = this;
    const followerOf = (name: string): Follower => this.followerOf(name);
    const view = new View({ database, index, shared, followerOf, takeSnapshot: () => this.takeSnapshot() });
    try {
      return await use(view);
    } finally {
      view.close();
    }
  }

  /** For the worker. */
  takeTurn(consumer: string, partition: string, upTo: number): Promise<void> {
    return this.followerOf(consumer).takeTurn(partition, upTo);
  }

  isFileSound(): boolean {
    return this.database.isSound();
  }

  lag(): Promise<ProjectionLag> {
    return projectionLag(this.ledger, this.database.live);
  }

  setAside(): Map<string, Failure> {
    return setAsidePartitions(this.database.live);
  }

  /** Projects one state again, or all in turn, so that the others go on answering. Returns the event count. */
  async rebuild(state?: string): Promise<number> {
    if (state !== undefined) return this.projectAgain(partitionsNamed(state));
    return this.rebuilding.runExclusive(async () => {
      const { worker } = this.settings;
      try {
        if (await (worker ?? this).isFileSound()) return await this.projectAgain(ALL_PARTITIONS);
      } catch (error) {
        if (!isCorruption(error) && !hasCode(error, 'SQLITE_CANTOPEN')) throw error;
      }
      await worker?.stop();
      await this.database.replace();
      return this.projectAgain(ALL_PARTITIONS);
    });
  }

  async close(): Promise<void> {
    this.stopping.abort();
    const stopped = [...this.followers.values()].map((follower) => follower.stop());
    await Promise.all([...stopped, this.settings.worker?.stop({ forGood: true }), this.index.idle()]);
    this.database.close();
  }

  private followerOf(consumer: string): Follower {
    const follower = this.followers.get(consumer);
    if (!follower) throw new Error(`No reactor is named ${consumer}`);
    return follower;
  }

  private takeSnapshot(): Snapshot {
    const snapshot = this.database.snapshots.take();
    const epoch = readCheckpoint(this.database.live)?.epoch;
    // Another thread may have projected a purge.
    if (epoch !== (this.epoch ?? epoch)) this.ledger.keyring.forgetAll();
    this.epoch = epoch;
    return snapshot;
  }

  private async projectAgain(which: Partitions): Promise<number> {
    const { database } = this;
    const horizon = await this.index.catchUp();
    let events = 0;
    for (const partition of listPartitions(database.live, which)) {
      const failed = await database.writer.transaction((tables) => {
        // To the projector, these are the rows of a process that died.
        saveProgress(tables, {
          partition,
          consumer: PROJECTIONS,
          claim: this.ledger.newId(),
          claimed_at: null,
        });
        return clearFailures(tables, partition);
      });
      for (const consumer of new Set([PROJECTIONS, ...failed]))
        await this.followers.get(consumer)?.drain(partition, horizon);
      const spans = db.selectFrom('spans').select(({ fn }) => fn.sum<number>('count').as('events'));
      events += database.live.get(spans.where('partition', '=', partition))?.events ?? 0;
    }
    return events;
  }

  private watchLog(): Observable<string | undefined> {
    const { store } = this.ledger;
    const skipTypes = this.settings.projections.flatMap(({ accompanyingTypes = [] }) => accompanyingTypes);
    const rest = (): Promise<void> => sleep(this.index.reached.observed ? 0 : QUIET_MS / 2);
    return defer(() => store.end()).pipe(
      mergeMap((after) =>
        store.subscribe({ after, skipPayloads: true, skipTypes, rest }).pipe(
          map(({ type }) => type),
          startWith(undefined),
        ),
      ),
      share(),
    );
  }
}
