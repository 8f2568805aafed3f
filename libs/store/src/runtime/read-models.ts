import { auditTime, BehaviorSubject, debounceTime, filter, merge, share, type Observable } from 'rxjs';
import { breathing } from '../breathing.js';
import type { Ledger } from '../ledger.js';
import { LOG_START, type LogPage, type Position } from '../log/port.js';
import { belongsTo, projectedPosition, resetTables, saveCheckpoint, storedCheckpoint } from './checkpoint.js';
import {
  closeDatabase,
  isCorruption,
  openDatabase,
  removeDatabases,
  whenNotBusy,
  type Connections,
} from './database.js';
import { LogFollower } from './log-follower.js';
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

const MAX_COUNTED_EVENTS = 1000;

export interface ProjectionLag {
  /** Counted no further than one page of the log. */
  readonly events: number;
  /** The age of the oldest event that is not projected. */
  readonly seconds: number;
}

/**
 * This server's read models: a disposable file of tables that the projections keep. The checkpoint is saved with
 * their rows and read again for every page, so processes that share a data directory never project an event twice.
 */
export class ReadModels {
  /** How far the log had been projected when a pass last reached its end. */
  private readonly reached = new BehaviorSubject<Position>(LOG_START);
  private readonly follower: LogFollower;

  private constructor(
    readonly ledger: Ledger,
    private readonly projections: readonly Projection[],
    private readonly directory: string,
    private connections: Connections,
  ) {
    const position = (): Position => projectedPosition(this.connections.writer);
    this.follower = new LogFollower(ledger.store, {
      quietTypes: projections.flatMap(({ accompanyingTypes = [] }) => accompanyingTypes),
      position,
      consume: (page, from) =>
        this.transaction(async () => {
          if (position() !== from) return false;
          await this.project(page);
          return true;
        }),
      pace: (appended) => this.pace(appended),
      restMs: () => (this.reached.observed ? 0 : QUIET_MS / 2),
      caughtUp: () => this.reached.next(position()),
      behind: { code: 'read_models_behind', message: 'The read models are still catching up with the log.' },
    });
  }

  /** Each event reaches the projections in their order. `onError` hears of failures while nobody is waiting. */
  static async open(
    ledger: Ledger,
    projections: readonly Projection[],
    directory: string,
    onError: (error: unknown) => void,
  ): Promise<ReadModels> {
    const connections = await openDatabase(directory, ledger.keyring.searchKey, projections);
    const models = new ReadModels(ledger, projections, directory, connections);
    const { writer } = connections;
    const found = storedCheckpoint(writer);
    if (!(await belongsTo(ledger.store, found))) {
      await models.transaction(() => {
        if (storedCheckpoint(writer)?.epoch === found?.epoch)
          resetTables(writer, projections, ledger.newId());
      });
    }
    models.follower.start(onError);
    return models;
  }

  /** Rises as events are projected. */
  get progress(): bigint {
    return this.reached.value;
  }

  /** Emits once there are rows that were not there at `seen`. */
  progressBeyond(seen: bigint): Observable<bigint> {
    return this.reached.pipe(filter((position) => position > seen));
  }

  /** The tables, once they hold every write that was acknowledged before the call. */
  async current(): Promise<Tables> {
    await this.follower.catchUp();
    return this.connections.reader;
  }

  async lag(): Promise<ProjectionLag> {
    const { store, formats, clock } = this.ledger;
    const after = projectedPosition(this.connections.reader);
    const { records } = await store.readAll({ after, limit: MAX_COUNTED_EVENTS, skipPayloads: true });
    const [oldest] = records;
    const ageMs = oldest ? clock().getTime() - Date.parse(formats.decode(oldest).event.time) : 0;
    return { events: records.length, seconds: Math.max(0, ageMs) / 1000 };
  }

  /** Returns the event count. */
  rebuild(): Promise<number> {
    return this.follower.enqueue(() =>
      this.projectAgain().catch(async (error: unknown) => {
        if (!isCorruption(error)) throw error;
        await this.replaceFile();
        return this.projectAgain();
      }),
    );
  }

  async close(): Promise<void> {
    await this.follower.stop();
    closeDatabase(this.connections);
  }

  /** One transaction, so that no query ever sees a state with only some of its secrets. */
  private projectAgain(): Promise<number> {
    return this.transaction(async () => {
      resetTables(this.connections.writer, this.projections, this.ledger.newId());
      let events = 0;
      for (let after = LOG_START, atEnd = false; !atEnd;) {
        const page = await this.follower.readPage(after);
        await this.project(page);
        events += page.records.length;
        ({ next: after, atEnd } = page);
      }
      return events;
    });
  }

  /** The queries that still read the old file fail, as they must not go on with empty tables. */
  private async replaceFile(): Promise<void> {
    const { directory, ledger, projections } = this;
    closeDatabase(this.connections);
    removeDatabases(directory);
    this.connections = await openDatabase(directory, ledger.keyring.searchKey, projections);
    await this.transaction(() => resetTables(this.connections.writer, projections, ledger.newId()));
  }

  private pace(appends: Observable<unknown>): Observable<unknown> {
    const appended = appends.pipe(share());
    return merge(
      appended.pipe(debounceTime(QUIET_MS)),
      appended.pipe(auditTime(MAX_LAG_MS)),
      appended.pipe(
        auditTime(FOLLOWED_LAG_MS),
        filter(() => this.reached.observed),
      ),
    );
  }

  private async project({ records }: LogPage): Promise<void> {
    const [tables, ledger] = [this.connections.writer, this.ledger];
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
    const { writer } = this.connections;
    await whenNotBusy(() => writer.control('BEGIN IMMEDIATE'));
    try {
      const result = await work();
      writer.control('COMMIT');
      return result;
    } finally {
      if (writer.database.inTransaction) writer.control('ROLLBACK');
    }
  }
}
