import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { remark, report } from '../../output/terminal.js';
import { showVerification } from '../../output/verification.js';

export function checkpointCommand(): Command {
  return ledgerCommand(
    'checkpoint',
    "print the log's event count and hash, to keep elsewhere for verify",
  ).action(async (options: CommonOptions) => {
    const result = await withLedger(options, ({ client }) => client.audit.verify());
    const { ok, events, checkpoint } = result;
    if (ok)
      return report(options, { events, hash: checkpoint.split(':')[1], checkpoint }, () => [checkpoint]);
    remark(...showVerification(result));
    process.exitCode = 1;
  });
}
