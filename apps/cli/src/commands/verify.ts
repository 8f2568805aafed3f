import type { Command } from 'commander';
import type { VerifyReport } from '#api';
import { withLedger } from '../connection.js';
import { ledgerCommand, type CommonOptions } from '../options.js';
import { counted, report } from '../output/terminal.js';

function render({ ok, events, streams, faults }: VerifyReport): string[] {
  if (ok) return [`The log is intact: ${counted(events, 'event')} in ${counted(streams, 'stream')}.`];
  return [
    ...faults.map(
      ({ stream, revision, type, problem }) => `${stream}, revision ${revision} (${type}): ${problem}`,
    ),
    'The log was changed or damaged. Restore the store from a backup.',
  ];
}

export function verifyCommand(): Command {
  return ledgerCommand('verify', 'check every event and payload against the hash chain').action(
    async (options: CommonOptions) => {
      const result = await withLedger(options, ({ client }) => client.audit.verify());
      report(options, result, render);
      if (!result.ok) process.exitCode = 1;
    },
  );
}
