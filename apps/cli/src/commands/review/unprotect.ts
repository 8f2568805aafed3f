import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { report } from '../../output/terminal.js';

export function unprotectCommand(): Command {
  return ledgerCommand('unprotect', 'remove a protection')
    .argument('<glob>', 'its glob, as "tfledger protections" lists it')
    .action(async (scope: string, options: CommonOptions) => {
      await withLedger(options, ({ client }) => client.protections.remove(scope));
      report(options, { scope, removed: true }, () => [`Removed the protection ${scope}.`]);
    });
}
