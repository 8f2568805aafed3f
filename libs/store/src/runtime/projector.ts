import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { hasCode, LedgerError, pause } from '#core';
import { breathing } from '../breathing.js';
import type { Ledger } from '../ledger.js';
import type { StoredRecord } from '../log/port.js';
import { noteDamage } from './damage.js';
import type { ReadModelDatabase } from './database.js';
import { eraseRows } from './erase.js';
import { isEnvironmental } from './failures.js';
import type { Consumer } from './follower.js';
import type { LogIndex } from './log-index.js';
import { db } from './own-tables.js';
import { PartitionTransaction, type Claimant } from './partition-transaction.js';
import { ALL_PARTITIONS, findPartition, setHeavy, type Partitions } from './partitions.js';
import { progressOf, PROJECTIONS, saveProgress, type Progress } from './progress.js';
import type { LoggedEvent, Projection, ProjectionContext } from './projection.js';
import { fromJson, toJson } from './query-builder.js';
import { requireRunning } from './stopping.js';

/** A claim that has not been renewed for this long was left by a process that died. */
const CLAIM_MS = 10_000;
const CLAIM_POLL_MS = 50;

const WORKER_SLICE_MS = 50;
const OUTAGE_RETRY_MS = 1000;
const MAX_OUTAGE_RETRIES = 600;

const IDS_IN_PARTITION = 2 ** 32;
const MAX_MESSAGES_IN_TURN = 100;

export interface ProjectorSettings {
  readonly ledger: Ledger;
  readonly projections: readonly Projection[];
  readonly database: ReadModelDatabase;
  readonly index: LogIndex;
  readonly claimant: Claimant;
  readonly stopping: AbortSignal;
  /** Where a heavy step runs: a server's own thread hands it over, and a command's has nobody to hold up. */
  readonly thread: 'server' | 'worker' | 'only';
}

async function outlastingOutage<Result>(step: () => Promise<Result>, stopping: AbortSignal): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    await pause(OUTAGE_RETRY_MS, stopping);
    try {
      return await step();
    } catch (error) {
      if (!hasCode(error, 'store_unavailable') || attempt >= MAX_OUTAGE_RETRIES || stopping.aborted)
        throw error;
    }
  }
}

interface Turn {
  readonly transaction: PartitionTransaction;
  readonly context: ProjectionContext;
}

/** Gives a partition's events and messages to all the projections, in their order. */
export class Projector implements Consumer {
  readonly name: string = PROJECTIONS;
  readonly title: string = PROJECTIONS;
  readonly partitions: Partitions = ALL_PARTITIONS;

  constructor(private readonly settings: ProjectorSettings) {}

  async takeTurn(partition: string, upTo: number): Promise<void> {
    const { database, index, claimant } = this.settings;
    const progress = progressOf(database.live, partition);
    if (this.isClaimedByOther(progress)) return sleep(CLAIM_POLL_MS);
    const records =
      progress.claim === null ? (await index.pageOf(partition, progress.position, upTo)).records : [];
    const transaction = new PartitionTransaction(database.writer, partition, progress, claimant);
    const turn = { transaction, context: this.contextOf(partition, transaction) };
    try {
      await transaction.run(async () => {
        if (progress.claim !== null) return this.startAgain(turn);
        // Each message goes through what the state holds, so they wait until its events are in.
        if (records.length === 0) return this.deliverMessages(turn);
        for (const record of records) {
          await transaction.unit(Number(record.position), () => this.project(record, turn));
          await turn.context.breathe();
        }
      });
    } catch (error) {
      if (hasCode(error, 'too_heavy')) await this.handOver(partition, transaction);
      else if (!hasCode(error, 'overtaken')) throw error;
    }
  }

  private handOver(partition: string, { isClaimed }: PartitionTransaction): Promise<void> {
    return this.settings.database.writer.transaction((tables) => {
      setHeavy(tables, partition, true);
      if (isClaimed) saveProgress(tables, { partition, consumer: PROJECTIONS, claimed_at: null });
    });
  }

  private isClaimedByOther({ claim, claimed_at: renewedAt }: Progress): boolean {
    return (
      claim !== this.settings.claimant.id && renewedAt !== null && Math.abs(Date.now() - renewedAt) < CLAIM_MS
    );
  }

  private contextOf(partition: string, transaction: PartitionTransaction): ProjectionContext {
    const { ledger, database, stopping, thread } = this.settings;
    const { tables } = transaction;
    const first = (findPartition(database.live, partition)?.number ?? 0) * IDS_IN_PARTITION;
    const yieldThread = breathing();
    // On the worker, any other task may hold the thread for seconds, so none gets it while this has the writer.
    const yieldWorker = (): Promise<void> | undefined =>
      transaction.heldMs >= WORKER_SLICE_MS ? transaction.outside(() => nextTurn()) : undefined;
    const load: ProjectionContext['load'] = async (step) => {
      try {
        return await (thread === 'worker' ? transaction.outside(step) : transaction.during(step()));
      } catch (error) {
        // Giving up would cost the state all its rows.
        if (!transaction.isClaimed || !hasCode(error, 'store_unavailable')) throw error;
        return transaction.outside(() => outlastingOutage(step, stopping));
      }
    };
    return {
      ...{ tables, ledger, partition, load },
      ids: { first, last: first + IDS_IN_PARTITION - 1 },
      breathe() {
        if (!transaction.isClaimed) requireRunning(stopping);
        return transaction.giveWay() ?? (thread === 'worker' ? yieldWorker() : yieldThread());
      },
      async heavy(step) {
        if (thread === 'server') throw new LedgerError('unavailable', 'too_heavy', 'This is for the worker.');
        if (!findPartition(tables, partition)?.heavy) setHeavy(tables, partition, true);
        return load(async () => step());
      },
      tell: (state, message) =>
        void tables.run(
          db
            .insertInto('messages')
            .orIgnore()
            .values({ partition: state, message: toJson(message) }),
        ),
    };
  }

  private startAgain({ transaction, context }: Turn): Promise<void> {
    return transaction.unit(0, async () => {
      context.tables.run(db.deleteFrom('messages').where('partition', '=', context.partition));
      await eraseRows(context);
    });
  }

  private async deliverMessages({ transaction, context }: Turn): Promise<void> {
    const { tables, partition } = context;
    const waiting = db.selectFrom('messages').select('message').where('partition', '=', partition);
    for (const message of tables.column(waiting.limit(MAX_MESSAGES_IN_TURN))) {
      await transaction.unit(undefined, async () => {
        tables.run(db.deleteFrom('messages').where((row) => row.and({ partition, message })));
        for (const { onMessage } of this.settings.projections) await onMessage?.(fromJson(message), context);
      });
      await context.breathe();
    }
  }

  private async project(record: StoredRecord, turn: Turn): Promise<void> {
    const { ledger, projections } = this.settings;
    let logged: LoggedEvent;
    try {
      logged = { ...ledger.formats.decode(record), position: Number(record.position) };
    } catch (error) {
      return this.bear(error, record, turn);
    }
    for (const { onEvent } of projections) {
      if (!onEvent) continue;
      turn.transaction.mark();
      try {
        const pending = onEvent(logged, turn.context);
        if (pending) await pending;
      } catch (error) {
        if (isEnvironmental(error)) throw error;
        turn.transaction.undo();
        await this.bear(error, record, turn);
      }
    }
  }

  /** Goes on without a step whose loss the state can bear. Any other failure sets the state aside. */
  private async bear(error: unknown, record: StoredRecord, { transaction, context }: Turn): Promise<void> {
    const { tables, partition } = context;
    if (record.position < (findPartition(tables, partition)?.erased_at ?? 0)) return;
    if (hasCode(error, 'payload_damaged', 'event_damaged'))
      return noteDamage(tables, partition, record, error);
    if (!hasCode(error, 'key_destroyed')) throw error;
    // The purge that destroyed it must be known before these rows are, as they lack their secrets.
    await transaction.outside(() => this.settings.index.catchUp());
  }
}
