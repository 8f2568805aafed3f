import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { report } from '../../output/terminal.js';
import { showProtections } from '../../review/report.js';

export function protectionsCommand(): Command {
  return ledgerCommand('protections', 'list the protections')
    .option('--state <name>', 'only those that cover this state, which a token with a scope must name')
    .action(async (options: CommonOptions & { readonly state?: string }) => {
      const { state } = options;
      const protections = await withLedger(options, ({ client }) =>
        (state === undefined ? client.protections.list() : client.protections.of(state)).all(),
      );
      report(options, protections, showProtections);
    });
}
