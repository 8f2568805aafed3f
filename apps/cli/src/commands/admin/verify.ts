import { readFileSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { LedgerError } from '#core';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { report } from '../../output/terminal.js';
import { showVerification } from '../../output/verification.js';

/** Takes a checkpoint, or a file of them as text or JSON. Of several it uses the last, which covers the most. */
async function readCheckpoint(given: string | undefined): Promise<string | undefined> {
  if (!given) return given;
  if (!statSync(given, { throwIfNoEntry: false })?.isFile()) {
    if (!/[./\\]/.test(given)) return given;
    throw new LedgerError('not-found', 'no_file', `There is no file ${given}.`, {
      remedy: 'Give a checkpoint, or a file that holds one.',
    });
  }
  const { legacyHookDecode } = await import('@exodus/bytes/encoding.js');
  return (
    legacyHookDecode(readFileSync(given))
      .match(/\b\d+:[0-9a-f]{32,}/gi)
      ?.at(-1) ?? ''
  );
}

export function verifyCommand(): Command {
  return ledgerCommand('verify', 'check every event and payload against the hash chain')
    .option('--checkpoint <text or file>', 'also check that nothing this checkpoint covered was removed')
    .action(async (options: CommonOptions & { checkpoint?: string }) => {
      const checkpoint = await readCheckpoint(options.checkpoint);
      const result = await withLedger(options, ({ client }) => client.audit.verify({ checkpoint }));
      const matched = result.ok && checkpoint ? ['It holds everything that the checkpoint covers.'] : [];
      report(options, result, () => [...showVerification(result), ...matched]);
      if (!result.ok) process.exitCode = 1;
    });
}
