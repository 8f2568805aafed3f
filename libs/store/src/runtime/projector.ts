import { auditTime, BehaviorSubject, debounceTime, filter, merge, share, type Observable } from 'rxjs';
import { LedgerError } from '#core';
import { breathing } from '../breathing.js';
import type { Ledger } from '../ledger.js';
import { LOG_START, type LogPage, type Position } from '../log/port.js';
import {
  belongsTo,
  hasCheckpoint,
  projectedPosition,
  readCheckpoint,
  resetTables,
  saveCheckpoint,
} from './checkpoint.js';
import { whenNotBusy } from './database.js';
import { LogFollower, type LogConsumer } from './log-follower.js';
import type { CheckpointRow } from './own-tables.js';
import { projectRecord } from './project-record.js';
import type { Projection } from './projection.js';
import type { Tables } from './tables.js';

/**
 * Queries catch up by themselves, so unless someone follows the log, projecting waits for a pause in the
 * writing. A busy apply, which waits for each of its appends, then does not share the thread with it.
 */
const QUIET_MS = 200;
const MAX_LAG_MS = 15_000;
const FOLLOWED_LAG_MS = 25;

/**
 * Gives the log to the projections. The checkpoint is saved with their rows and read again for every page,
 * so processes that share a data directory never project an event twice.
 */
export class Projector implements LogConsumer {
  /** How far the log had been projected when a pass last reached its end. */
  readonly progress = new BehaviorSubject<Position>(LOG_START);
  readonly follower: LogFollower;
  readonly quietTypes: readonly string[];

  constructor(
    private readonly tables: Tables,
    private readonly ledger: Ledger,
    private readonly projections: readonly Projection[],
  ) {
    this.follower = new LogFollower(ledger.store, this);
    this.quietTypes = projections.flatMap(({ accompanyingTypes = [] }) => accompanyingTypes);
  }

  async start(onError: (error: unknown) => void): Promise<void> {
    const { tables, ledger } = this;
    const stored = (): CheckpointRow | undefined =>
      hasCheckpoint(tables) ? readCheckpoint(tables) : undefined;
    const found = stored();
    if (!(await belongsTo(ledger.store, found))) {
      await this.transaction(() => {
        if (stored()?.epoch === found?.epoch) resetTables(tables, this.projections, ledger.newId());
      });
    }
    this.follower.start(onError);
  }

  /** One transaction, so that no query ever sees a state with only some of its secrets. Returns the event count. */
  rebuild(): Promise<number> {
    return this.follower.enqueue(() =>
      this.transaction(async () => {
        resetTables(this.tables, this.projections, this.ledger.newId());
        let events = 0;
        for (let after = LOG_START, atEnd = false; !atEnd;) {
          const page = await this.follower.readPage(after);
          await this.project(page);
          events += page.records.length;
          ({ next: after, atEnd } = page);
        }
        return events;
      }),
    );
  }

  position(): Position {
    return projectedPosition(this.tables);
  }

  consume(page: LogPage, from: Position): Promise<boolean> {
    return this.transaction(async () => {
      if (this.position() !== from) return false;
      await this.project(page);
      return true;
    });
  }

  pace(appends: Observable<unknown>): Observable<unknown> {
    const appended = appends.pipe(share());
    return merge(
      appended.pipe(debounceTime(QUIET_MS)),
      appended.pipe(auditTime(MAX_LAG_MS)),
      appended.pipe(
        auditTime(FOLLOWED_LAG_MS),
        filter(() => this.progress.observed),
      ),
    );
  }

  restMs(): number {
    return this.progress.observed ? 0 : QUIET_MS / 2;
  }

  caughtUp(): void {
    this.progress.next(this.position());
  }

  behind(): LedgerError {
    return new LedgerError(
      'unavailable',
      'read_models_behind',
      'The read models are still catching up with the log.',
      {
        remedy: 'Try again shortly. The backend is not affected.',
      },
    );
  }

  private async project({ records }: LogPage): Promise<void> {
    const { tables, ledger } = this;
    const yieldTurn = breathing();
    const breathe = (): Promise<void> | undefined => {
      this.follower.requireRunning();
      return yieldTurn();
    };
    for (const record of records) {
      await breathe();
      await projectRecord(record, this.projections, { tables, ledger, breathe });
    }
    const last = records.at(-1);
    if (last) saveCheckpoint(tables, last);
  }

  private async transaction<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    await whenNotBusy(() => this.tables.control('BEGIN IMMEDIATE'));
    try {
      const result = await work();
      this.tables.control('COMMIT');
      return result;
    } finally {
      if (this.tables.database.inTransaction) this.tables.control('ROLLBACK');
    }
  }
}
