import { setTimeout as sleep } from 'node:timers/promises';
import { LedgerError } from '#core';
import { progressOf, PROJECTIONS, saveProgress, type Progress } from './progress.js';
import type { Tables } from './tables.js';
import { HAND_OVER_MS, type Writer } from './writer.js';

export interface Claimant {
  readonly id: string;
  /** How long it keeps the writer while others wait. */
  readonly holdMs: number;
}

/**
 * Writes one partition's rows, and gives way to other writers. If that is in the middle of an event, it commits
 * a claim with the rows so far. Nobody reads a claimed partition, and one whose claimant is gone is projected again.
 */
export class PartitionTransaction {
  readonly tables: Tables;
  private position: number;
  /** Set within a unit. One that has written nothing needs no claim. */
  private current: { hasWritten: boolean; writesBefore: number } | undefined;
  private heldSince: number | undefined;
  private markedAt = 0;

  constructor(
    private readonly writer: Writer,
    private readonly partition: string,
    private committed: Progress,
    private readonly claimant: Claimant,
  ) {
    this.tables = writer.tables;
    this.position = committed.position;
  }

  /** Whether stopping now would lose the partition's rows. */
  get isClaimed(): boolean {
    return this.committed.claim === this.claimant.id;
  }

  /** Fails with `overtaken` if another thread or process has moved the partition on. */
  async run(work: () => Promise<void>): Promise<void> {
    try {
      await this.begin();
      await work();
      this.commit();
    } finally {
      this.release();
    }
  }

  /** Something that is seen whole or not at all, and after which the partition stands at `position`. */
  async unit(position: number | undefined, work: () => Promise<void>): Promise<void> {
    this.current = { hasWritten: false, writesBefore: this.tables.writes };
    await work();
    this.position = position ?? this.position;
    this.current = undefined;
    if (this.isClaimed) await this.outside(() => undefined);
  }

  /** Sets the point that `undo` goes back to. Most steps write nothing, and need no new one. */
  mark(): void {
    const { tables } = this;
    if (tables.writes === this.markedAt) return;
    tables.control('RELEASE step');
    tables.control('SAVEPOINT step');
    this.markedAt = tables.writes;
  }

  /** As far as it was not committed. */
  undo(): void {
    this.tables.control('ROLLBACK TO step');
  }

  get heldMs(): number {
    return performance.now() - (this.heldSince ?? 0);
  }

  giveWay(): Promise<void> | undefined {
    const isDue = this.writer.isWanted && this.heldMs >= this.claimant.holdMs;
    return isDue ? this.outside(() => sleep(HAND_OVER_MS)) : undefined;
  }

  /** Waits for work that writes no row, and gives way if that lasts while others wait. */
  async during<Result>(work: Promise<Result>): Promise<Result> {
    let poll: NodeJS.Timeout | undefined;
    const wanted = new Promise<true>((resolve) => {
      poll = setInterval(() => this.writer.isWanted && resolve(true), this.claimant.holdMs);
    });
    const isWanted = await Promise.race([wanted, work.then(() => false)]).finally(() => clearInterval(poll));
    return isWanted ? this.outside(() => work) : work;
  }

  /** Others may write meanwhile. */
  async outside<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    this.commit();
    this.release();
    try {
      return await work();
    } finally {
      await this.begin();
    }
  }

  private async begin(): Promise<void> {
    await this.writer.begin();
    this.heldSince = performance.now();
    if (this.current) this.current.writesBefore = this.tables.writes;
    this.tables.control('SAVEPOINT step');
    this.markedAt = this.tables.writes;
    const { position, claim } = progressOf(this.tables, this.partition);
    if (position !== this.committed.position || claim !== this.committed.claim)
      throw new LedgerError('unavailable', 'overtaken', `${this.partition} is being projected elsewhere.`);
  }

  private commit(): void {
    const { current } = this;
    if (current) current.hasWritten ||= this.tables.writes > current.writesBefore;
    const claim = current?.hasWritten ? this.claimant.id : null;
    const progress = { position: this.position, claim, claimed_at: claim === null ? null : Date.now() };
    saveProgress(this.tables, { partition: this.partition, consumer: PROJECTIONS, ...progress });
    this.tables.control('COMMIT');
    this.committed = progress;
  }

  private release(): void {
    if (this.heldSince === undefined) return;
    this.heldSince = undefined;
    this.writer.end();
  }
}
