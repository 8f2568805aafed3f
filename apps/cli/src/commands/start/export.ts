import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { atOption, stateCommand, stateName, wholeNumber, type StateOptions } from '../../options.js';

interface ExportOptions extends StateOptions {
  readonly at?: string;
  readonly rejected?: number;
}

export function exportCommand(): Command {
  return stateCommand('export', 'print a version exactly as it was written, secrets included')
    .addOption(atOption().conflicts('rejected'))
    .option('--rejected <number>', 'print a refused write instead', wholeNumber)
    .action(async (options: ExportOptions) => {
      const state = stateName(options);
      const { at, rejected } = options;
      const bytes = await withLedger(options, ({ client }) =>
        rejected === undefined
          ? client.states.export(state, { at })
          : client.states.exportRejected(state, rejected),
      );
      process.stdout.write(bytes);
    });
}
