import { filter, type Observable } from 'rxjs';
import type { Ledger } from '../ledger.js';
import { openDatabase, type Connections } from './database.js';
import { measureLag, type ProjectionLag } from './lag.js';
import type { Projection } from './projection.js';
import { Projector } from './projector.js';
import type { Tables } from './tables.js';

/** This server's read models: a disposable file of tables that the projections keep. */
export class ReadModels {
  private constructor(
    readonly ledger: Ledger,
    private readonly connections: Connections,
    private readonly projector: Projector,
  ) {}

  /** Each event reaches the projections in their order. `onError` hears of failures while nobody is waiting. */
  static async open(
    ledger: Ledger,
    projections: readonly Projection[],
    directory: string,
    onError: (error: unknown) => void,
  ): Promise<ReadModels> {
    const connections = await openDatabase(directory, ledger.keyring.searchKey, projections);
    const projector = new Projector(connections.writer, ledger, projections);
    await projector.start(onError);
    return new ReadModels(ledger, connections, projector);
  }

  /** Rises as events are projected. */
  get progress(): bigint {
    return this.projector.progress.value;
  }

  /** Emits once there are rows that were not there at `seen`. */
  progressBeyond(seen: bigint): Observable<bigint> {
    return this.projector.progress.pipe(filter((position) => position > seen));
  }

  /** The tables, once they hold every write that was acknowledged before the call. */
  async current(): Promise<Tables> {
    await this.projector.follower.catchUp();
    return this.connections.reader;
  }

  lag(): Promise<ProjectionLag> {
    return measureLag(this.connections.reader, this.ledger);
  }

  rebuild(): Promise<number> {
    return this.projector.rebuild();
  }

  async close(): Promise<void> {
    await this.projector.follower.stop();
    this.connections.reader.database.close();
    this.connections.writer.database.close();
  }
}
