import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { finished, pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { Command } from 'commander';
import { LedgerError, messageOf } from '#core';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { remark, report } from '../../output/terminal.js';
import { showVerification } from '../../output/verification.js';
import { requireConfirmation } from '../../prompt.js';

const STDOUT = '-';

/** A proxy can end a broken download as if it were complete, so this checks gzip's trailer and checksum. */
async function* requireWhole(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const gunzip = createGunzip().resume();
  const isWhole = finished(gunzip).then(
    () => true,
    () => false,
  );
  for await (const chunk of chunks) {
    yield chunk;
    await Promise.race([isWhole, new Promise((resolve) => gunzip.write(chunk, resolve))]);
  }
  gunzip.end();
  if (await isWhole) return;
  throw new LedgerError('unavailable', 'backup_incomplete', 'The backup arrived cut short or damaged.', {
    remedy: 'Try again, and check the time and size limits of any proxy in front of the server.',
  });
}

/** The file appears only once it is whole and on disk, so a failure never costs an earlier backup. */
async function save(file: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const draft = `${file}.${randomUUID()}.partial`;
  try {
    const handle = await open(draft, 'wx', 0o600);
    await writeFile(handle, chunks)
      .then(() => handle.sync())
      .finally(() => handle.close());
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    if (error instanceof LedgerError) throw error;
    throw new LedgerError('invalid', 'cannot_write', `${file} cannot be written: ${messageOf(error)}`, {
      remedy: 'Name a file in a directory that exists and has room.',
    });
  }
}

async function confirmReplacing(file: string, options: CommonOptions): Promise<void> {
  // Renaming would put a file in the place of a pipe or a device, and its reader would get nothing.
  if (!statSync(file).isFile()) {
    throw new LedgerError('invalid', 'cannot_write', `${file} is a directory, a pipe or a device.`, {
      remedy: 'Name a file, or name none and redirect the output.',
    });
  }
  await requireConfirmation(`Replace ${file}?`, options);
}

async function backUp(file: string, options: CommonOptions): Promise<void> {
  if (file === STDOUT && process.stdout.isTTY) {
    throw new LedgerError('invalid', 'no_file', 'A backup is binary, and no file is named.', {
      remedy: 'Run tfledger backup FILE, or pipe the output.',
    });
  }
  const replaces = file !== STDOUT && existsSync(file);
  if (replaces) await confirmReplacing(file, options);
  const verified = await withLedger(options, async ({ client }) => {
    const result = await client.audit.verify();
    // A backup of a damaged log is written only where it replaces no earlier backup.
    if (!result.ok && replaces) return result;
    const chunks = requireWhole(client.admin.backup());
    await (file === STDOUT ? pipeline(chunks, process.stdout, { end: false }) : save(file, chunks));
    return result;
  });
  const { ok, events, checkpoint } = verified;
  if (!ok) {
    remark(
      ...showVerification(verified),
      replaces ? `${file} was left as it was.` : 'The copy has the same damage.',
    );
    process.exitCode = 1;
  } else if (file !== STDOUT) {
    report(options, { file, events, checkpoint }, () => [
      `Wrote ${file}, which covers the checkpoint ${checkpoint}.`,
      'Restoring it needs the master key, which it does not hold.',
    ]);
  }
}

export function backupCommand(): Command {
  return ledgerCommand('backup', 'copy the whole ledger, still encrypted, while it is in use')
    .argument('[file]', 'where to write it; - is standard output', STDOUT)
    .action(backUp);
}
