import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { VerifyReport } from '#contract';
import { LedgerError } from '#core';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { counted, report } from '../../output/terminal.js';
import { showVerification } from '../../output/verification.js';

const STDIN = '-';

function requireLocalStore(): void {
  const { TFLEDGER_URL, TFLEDGER_DATA, TFLEDGER_STORE } = process.env;
  if (!TFLEDGER_URL || TFLEDGER_DATA || TFLEDGER_STORE) return;
  throw new LedgerError(
    'invalid',
    'restore_needs_store',
    'A restore writes to a store, not to the server at TFLEDGER_URL.',
    {
      remedy: 'Set TFLEDGER_DATA or TFLEDGER_STORE to an empty store, and start the server on it afterwards.',
    },
  );
}

/** A backup is read twice, so one that comes through a pipe is kept in a temporary file. */
async function withRegularFile<Result>(
  file: string,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  const stats = file === STDIN ? undefined : statSync(file, { throwIfNoEntry: false });
  if (stats?.isFile()) return use(file);
  if (file !== STDIN && (!stats || stats.isDirectory())) {
    throw new LedgerError('not-found', 'no_file', `There is no file ${file}.`, {
      remedy: 'Name a file that tfledger backup wrote.',
    });
  }
  const directory = await mkdtemp(join(tmpdir(), 'tfledger-restore-'));
  try {
    const copy = join(directory, 'backup');
    await pipeline(file === STDIN ? process.stdin : createReadStream(file), createWriteStream(copy));
    return await use(copy);
  } finally {
    await rm(directory, { recursive: true });
  }
}

async function restore(path: string): Promise<VerifyReport> {
  const [{ restoreLedger }, { SingleBar }] = await Promise.all([import('#server'), import('cli-progress')]);
  const bar = new SingleBar({ format: '{bar} {value}/{total} events', clearOnComplete: true });
  bar.start(0, 0);
  const onProgress = (events: number, total: number): void => {
    bar.setTotal(total);
    bar.update(events);
  };
  return restoreLedger({ env: process.env, open: () => createReadStream(path), onProgress }).finally(() =>
    bar.stop(),
  );
}

export function restoreCommand(): Command {
  return ledgerCommand('restore', 'fill an empty store (TFLEDGER_DATA or TFLEDGER_STORE) from a backup')
    .argument('<file>', 'the backup; - is standard input')
    .action(async (file: string, options: CommonOptions) => {
      requireLocalStore();
      const result = await withRegularFile(file, restore);
      report(options, result, () => [
        `Restored ${counted(result.events, 'event')}.`,
        ...showVerification(result),
      ]);
      if (!result.ok) process.exitCode = 1;
    });
}
