import { Semaphore, withTimeout, type SemaphoreInterface } from 'async-mutex';
import { tooBusy } from './limit-errors.js';
import type { Setup } from './protocol.js';
import { SqlProcess } from './sql-process.js';

const MAX_WAITING = 16;
const START_MS = 30_000;

/** A process holds rows in memory, so it ends when it has had no statement for this long. */
const IDLE_MS = 15 * 60_000;

export interface Lease {
  readonly process: SqlProcess;
  readonly release: () => void;
}

/** Lends out processes, and starts them when they are first needed. */
export class ProcessPool {
  private readonly turns: SemaphoreInterface;
  /** The last that was used comes last, and is taken first, as it has the most loaded. */
  private readonly idle: { process: SqlProcess; timer: NodeJS.Timeout }[] = [];
  private waiting = 0;

  constructor(
    private readonly setup: Setup,
    private readonly concurrency: number,
    maxWaitMs: number,
  ) {
    this.turns = withTimeout(new Semaphore(concurrency), maxWaitMs, tooBusy(concurrency));
  }

  async lease(): Promise<Lease> {
    if (this.waiting >= MAX_WAITING) throw tooBusy(this.concurrency);
    this.waiting++;
    const [, endTurn] = await this.turns.acquire().finally(() => this.waiting--);
    try {
      const process = this.takeIdle() ?? (await this.start());
      const release = (): void => {
        this.idle.push({ process, timer: setTimeout(() => process.end(), IDLE_MS).unref() });
        endTurn();
      };
      return { process, release };
    } catch (error) {
      endTurn();
      throw error;
    }
  }

  /** Ends the idle processes, and with them what they have loaded. */
  forget(): void {
    for (let process = this.takeIdle(); process; process = this.takeIdle()) process.end();
  }

  private takeIdle(): SqlProcess | undefined {
    for (let last = this.idle.pop(); last; last = this.idle.pop()) {
      clearTimeout(last.timer);
      if (!last.process.ending) return last.process;
    }
    return undefined;
  }

  private async start(): Promise<SqlProcess> {
    const process = new SqlProcess(this.setup);
    await process.turn(this.setup, START_MS);
    return process;
  }
}
