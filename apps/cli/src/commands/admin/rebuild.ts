import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { counted, report } from '../../output/terminal.js';

export function rebuildCommand(): Command {
  return ledgerCommand('rebuild', 'rebuild the read models from the log').action(
    async (options: CommonOptions) => {
      const result = await withLedger(options, ({ client }) => client.audit.rebuild());
      report(options, result, ({ events }) => [`Rebuilt the read models from ${counted(events, 'event')}.`]);
    },
  );
}
