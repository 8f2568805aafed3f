import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';

export function deleteCommand(): Command {
  return stateCommand('delete', 'hide a state from the engine; its history stays').action(
    async (options: StateOptions) => {
      const state = stateName(options);
      const { version } = await withLedger(options, async ({ client }) => {
        const found = await client.states.get(state);
        await requireConfirmation(
          found.mirror
            ? `Delete the copy of ${state}? ${found.mirror.location} is left alone, and the next copy brings it back.`
            : `Delete ${state}? The engine would then create all its objects again.`,
          options,
        );
        await client.states.delete(state);
        return found;
      });
      report(options, { state, deleted: true }, () => [
        version > 0
          ? `Deleted ${state}. Its versions can still be exported.`
          : `${state} has no version to hide. To erase its runs and stop listing it: tfledger purge --state ${state}`,
      ]);
    },
  );
}
