import { sql } from 'kysely';
import { firstValueFrom, from, timeout } from 'rxjs';
import { LedgerError } from '#core';
import { indexedPosition } from './checkpoint.js';
import type { ReadModelDatabase } from './database.js';
import type { Follower } from './follower.js';
import type { LogIndex } from './log-index.js';
import { ALL_PARTITIONS, findPartition, isState, type Partitions } from './partitions.js';
import { progressOf, PROJECTIONS, stateSetAside, unready, type Unready } from './progress.js';
import type { Snapshot } from './snapshots.js';
import type { Tables } from './tables.js';

const MAX_WAIT_MS = 60_000;

/** How long an answer about one state waits for the others that it also looks into. */
const GLANCE_MS = 2000;

export interface ViewSettings {
  readonly database: ReadModelDatabase;
  readonly index: LogIndex;
  readonly followerOf: (consumer: string) => Follower;
  /** What every read waits for. */
  readonly shared: Partitions;
  readonly takeSnapshot: () => Snapshot;
}

export interface Waiting {
  /** Reactors whose events the answer depends on. */
  readonly reactors?: readonly string[];
  /** Also wait for the other partitions, briefly and not for heavy ones. */
  readonly glances?: boolean;
  /** More partitions, of which only the projections count. */
  readonly alsoProjected?: Partitions;
}

/** Tables that stay as they are until the view is closed. */
export interface Moment {
  readonly tables: Tables;
  /** The partitions that were waited for have every event up to here. They may have later ones. */
  readonly horizon: number;
  /** Those that were waited for, and are set aside. */
  readonly setAside: readonly Unready[];
}

/** One request's look at the read models. */
export class View {
  private readonly snapshots: Snapshot[] = [];
  private keptUntil: Promise<unknown> | undefined;

  constructor(private readonly settings: ViewSettings) {}

  /** The tables, once the partitions hold every write that was acknowledged before the call. */
  waitFor(
    which: Partitions,
    { reactors = [], glances, alsoProjected = sql`FALSE` }: Waiting = {},
  ): Promise<Moment> {
    const { index, database, followerOf } = this.settings;
    return patiently(async (givenUp) => {
      let horizon = await index.catchUp();
      const failed: Unready[] = [];
      for (const reactor of reactors) {
        const follower = followerOf(reactor);
        await reach(follower, sql`(${which}) AND ${follower.consumer.partitions}`, horizon, givenUp);
        failed.push(...unready(database.live, reactor, which, horizon).filter(({ failure }) => failure));
      }
      if (reactors.length > 0) horizon = await index.catchUp();
      if (glances) await this.glance(horizon);
      const moment = await this.settle(sql`${which} OR ${alsoProjected}`, horizon, givenUp);
      return { ...moment, setAside: [...moment.setAside, ...failed] };
    });
  }

  /** As `waitFor`, but it fails if one of them is set aside. */
  async require(which: Partitions, waiting?: Waiting): Promise<Moment> {
    return requireNoneSetAside(await this.waitFor(which, waiting));
  }

  /** Tables in which the partitions are at least as far on as one state is at a moment. They may be newer. */
  async alongside(moment: Moment, state: string, which: Partitions): Promise<Tables> {
    const { position } = progressOf(moment.tables, state);
    const horizon = Math.max(moment.horizon, position);
    if (unready(moment.tables, PROJECTIONS, which, horizon).length === 0) return moment.tables;
    const { tables } = requireNoneSetAside(
      await patiently((givenUp) => this.settle(which, horizon, givenUp)),
    );
    if ((findPartition(tables, state)?.erased_at ?? 0) <= position) return tables;
    throw new LedgerError('unavailable', 'state_purged', `${state} was purged meanwhile.`, {
      remedy: 'Try again.',
    });
  }

  /** Puts off its closing. */
  keepUntil(done: Promise<unknown>): void {
    this.keptUntil = done;
  }

  close(): void {
    const release = (): void => this.snapshots.splice(0).forEach((snapshot) => snapshot.release());
    if (this.keptUntil) this.keptUntil.then(release, release);
    else release();
  }

  private async glance(horizon: number): Promise<void> {
    const follower = this.settings.followerOf(PROJECTIONS);
    await within(
      GLANCE_MS,
      (givenUp) => reach(follower, sql`NOT heavy`, horizon, givenUp),
      () => undefined,
    );
  }

  private async settle(wanted: Partitions, horizon: number, givenUp: AbortSignal): Promise<Moment> {
    const { followerOf, shared, takeSnapshot, index } = this.settings;
    const which = sql<boolean>`(${wanted} OR ${shared})`;
    for (;;) {
      await reach(followerOf(PROJECTIONS), which, horizon, givenUp);
      givenUp.throwIfAborted();
      this.snapshots.push(takeSnapshot());
      const { tables, release } = this.snapshots.at(-1) as Snapshot;
      const setAside = unready(tables, PROJECTIONS, which, horizon);
      const isIndexed = indexedPosition(tables) >= horizon;
      if (isIndexed && setAside.every(({ failure }) => failure)) return { tables, horizon, setAside };
      // Another thread has begun a later event, or the file was replaced.
      this.snapshots.pop();
      release();
      if (!isIndexed) await index.catchUp();
    }
  }
}

/** The states that are not whole at a moment, whether they were waited for or not. */
export function unreadyStates({ tables, horizon }: Moment): string[] {
  return unready(tables, PROJECTIONS, ALL_PARTITIONS, horizon)
    .map(({ name }) => name)
    .filter(isState);
}

function requireNoneSetAside(moment: Moment): Moment {
  for (const { name, failure } of moment.setAside) if (failure) throw stateSetAside(name, failure);
  return moment;
}

async function reach(
  follower: Follower,
  which: Partitions,
  horizon: number,
  givenUp: AbortSignal,
): Promise<void> {
  const blocked = new Set<string>();
  const behind = (): Unready[] => follower.behind(which, horizon).filter(({ name }) => !blocked.has(name));
  for (let due = behind(); due.length > 0; due = behind()) {
    for (const { name } of due) {
      if (givenUp.aborted) return;
      if (!(await follower.advance(name, horizon))) blocked.add(name);
    }
  }
}

/** `work` is told when its time is up. */
function within<Result>(
  limitMs: number,
  work: (givenUp: AbortSignal) => Promise<Result>,
  otherwise: () => Result,
): Promise<Result> {
  const givenUp = new AbortController();
  const giveUp = (): Result[] => {
    givenUp.abort();
    return [otherwise()];
  };
  return firstValueFrom(from(work(givenUp.signal)).pipe(timeout({ first: limitMs, with: giveUp })));
}

function patiently<Result>(work: (givenUp: AbortSignal) => Promise<Result>): Promise<Result> {
  return within(MAX_WAIT_MS, work, () => {
    throw new LedgerError(
      'unavailable',
      'read_models_behind',
      'The read models are still catching up with the log.',
      {
        remedy: 'Try again shortly. The backend is not affected.',
      },
    );
  });
}
