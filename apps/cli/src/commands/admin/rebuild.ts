import type { Command } from 'commander';
import type { RebuildReport } from '#contract';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type StateOptions } from '../../options.js';
import { counted, report } from '../../output/terminal.js';

function render({ events, setAside = [] }: RebuildReport, state: string | undefined): string[] {
  const rebuilt = `Rebuilt the read models${state === undefined ? '' : ` of ${state}`} from ${counted(events, 'event')}.`;
  const failed = setAside.map((name) => `${name} is still set aside. See the server's log.`);
  return state !== undefined && failed.length > 0 ? failed : [rebuilt, ...failed];
}

export function rebuildCommand(): Command {
  return ledgerCommand('rebuild', 'rebuild the read models from the log')
    .option('--state <name>', 'only this state, such as one that is set aside')
    .action(async (options: StateOptions) => {
      const { state } = options;
      const result = await withLedger(options, ({ client }) => client.audit.rebuild({ state }));
      report(options, result, () => render(result, state));
      if (result.setAside) process.exitCode = 1;
    });
}
