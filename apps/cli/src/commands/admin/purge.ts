import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { counted, report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';

export function purgeCommand(): Command {
  return stateCommand('purge', 'erase a deleted state for good, by destroying its keys').action(
    async (options: StateOptions) => {
      const state = stateName(options);
      await requireConfirmation(`Erase every version and run of ${state}? This cannot be undone.`, options);
      const result = await withLedger(options, ({ client }) => client.admin.purge(state));
      report(options, result, ({ versions }) => [
        `Erased ${counted(versions, 'version')} of ${state}. Earlier backups still hold its keys.`,
      ]);
    },
  );
}
