import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger, tempDir } from '../../test/support/index.js';
import { History } from '../workload/history.js';
import { Backend, settle } from './backend.js';

/** The data is generated, so its key need not be secret, and a kept history opens in a later run. */
const KEY = { TFLEDGER_MASTER_KEY: Buffer.alloc(32, 1).toString('base64') };

export interface HistoryShape {
  size: number;
  versions: number;
  /** Leaves out the checksum, and the read that otherwise follows each write. The same is stored. */
  writeOnly?: boolean;
}

async function keep(ledger: Ledger, path: string): Promise<void> {
  await ledger.kill('SIGTERM');
  const partial = `${path}.partial`;
  for (const old of [path, partial]) rmSync(old, { recursive: true, force: true });
  cpSync(ledger.dataDir, partial, { recursive: true });
  renameSync(partial, path);
}

function serveCopy(path: string): Promise<Ledger> {
  const copy = tempDir('data');
  cpSync(path, copy, { recursive: true });
  return Ledger.start({ ...KEY, TFLEDGER_DATA: copy });
}

/** Data directories that hold a history. Writing one is slow, so benchmarks start from copies. */
export class Histories {
  constructor(private readonly directory: string) {}

  /** Sends every version to a new server, and keeps its data. `inspect` sees the server before it stops. */
  async write<Seen>(shape: HistoryShape, inspect: (ledger: Ledger, state: Buffer) => Seen): Promise<Seen> {
    const ledger = await Ledger.start(KEY);
    const backend = Backend.of(ledger);
    let state: Buffer = Buffer.alloc(0);
    for (state of new History(shape.size).take(shape.versions)) {
      if (shape.writeOnly) await backend.write(state);
      else await backend.timeWrite(state).then(() => backend.timeRead(state));
    }
    await settle(ledger);
    const seen = inspect(ledger, state);
    await keep(ledger, this.pathOf(shape));
    return seen;
  }

  /** A server on a copy of the history. */
  async serve(shape: HistoryShape): Promise<Ledger> {
    if (!existsSync(this.pathOf(shape))) await this.write(shape, () => undefined);
    const ledger = await serveCopy(this.pathOf(shape));
    await settle(ledger);
    return ledger;
  }

  /** A server on a copy of what `write` sends to a new one. */
  async serveKept(name: string, write: (ledger: Ledger) => Promise<void>): Promise<Ledger> {
    const path = join(this.directory, name);
    if (!existsSync(path)) {
      const ledger = await Ledger.start(KEY);
      await write(ledger);
      await keep(ledger, path);
    }
    return serveCopy(path);
  }

  private pathOf({ size, versions, writeOnly }: HistoryShape): string {
    return join(this.directory, `${size}x${versions}${writeOnly ? '-write-only' : ''}`);
  }
}
