import { filter, type Observable } from 'rxjs';
import type { RevealQuery } from '#contract';
import { hasCode, requirePermission, type PayloadRef, type Principal } from '#core';
import type { RawRead } from '#domain';
import type { Ledger } from '#ledger';
import { openDatabase, type Connections } from './engine/database.js';
import { measureLag, type ProjectionLag } from './engine/lag.js';
import { ProjectionRunner } from './engine/runner.js';
import type { Sql } from './engine/sql.js';
import { PROJECTIONS } from './projections.js';
import { REVEALING, type Lens } from './redaction/redactor.js';
import { Redactors } from './redaction/redactors.js';

/** Who asks about which state. */
export interface StateRequest {
  readonly caller: Principal;
  readonly state: string;
}

/** This server's read models. Queries are functions that take them. */
export class ReadModels {
  private readonly runner: ProjectionRunner;
  private readonly redactors: Redactors;

  private constructor(
    readonly ledger: Ledger,
    private readonly connections: Connections,
  ) {
    this.runner = new ProjectionRunner(connections.writer, ledger, PROJECTIONS);
    this.redactors = new Redactors(connections.reader, ledger.vaults);
  }

  /** `onError` hears of failures while nobody is waiting for a query. */
  static async open(
    ledger: Ledger,
    directory: string,
    onError: (error: unknown) => void,
  ): Promise<ReadModels> {
    const models = new ReadModels(
      ledger,
      await openDatabase(directory, ledger.keyring.searchKey, PROJECTIONS),
    );
    await models.runner.start(onError);
    return models;
  }

  /** Rises as events are projected. */
  get progress(): bigint {
    return this.runner.progress.value;
  }

  /** Emits once there are rows that were not there at `seen`. */
  progressBeyond(seen: bigint): Observable<bigint> {
    return this.runner.progress.pipe(filter((position) => position > seen));
  }

  /** The tables, once they hold every write that was acknowledged before the call. */
  async current(): Promise<Sql> {
    await this.runner.catchUp();
    return this.connections.reader;
  }

  /** Ask for it after choosing the rows to show: it then knows every secret that they can hold. */
  redactor(state: string): Promise<Lens> {
    return this.redactors.of(state);
  }

  /** The redactor, unless the caller asks to see secrets and may; that is recorded first. */
  async lens({ caller, state }: StateRequest, { reveal }: RevealQuery, read: RawRead['data']): Promise<Lens> {
    if (!reveal) return this.redactor(state);
    requirePermission(caller, 'read-raw');
    await this.ledger.states.recordRawRead(state, caller, read);
    return REVEALING;
  }

  /** The text of an event's note, redacted. A damaged or erased state's notes are left out. */
  async note(state: string, note: PayloadRef | undefined): Promise<string | undefined> {
    if (!note) return undefined;
    try {
      return (await this.redactor(state)).text((await this.ledger.vaults.get(note)).toString());
    } catch (error) {
      if (hasCode(error, 'key_destroyed', 'history_damaged', 'payload_damaged')) return undefined;
      throw error;
    }
  }

  lag(): Promise<ProjectionLag> {
    return measureLag(this.connections.reader, this.ledger);
  }

  rebuild(): Promise<number> {
    return this.runner.rebuild();
  }

  async close(): Promise<void> {
    await this.runner.stop();
    this.connections.reader.database.close();
    this.connections.writer.database.close();
  }
}
