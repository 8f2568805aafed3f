import type { Command } from 'commander';
import type { RejectedWrite } from '#contract';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { table } from '../../output/table.js';
import { report, showTime } from '../../output/terminal.js';

function render(writes: RejectedWrite[]): string[] {
  const rows = table(writes, 'No write has been refused.', {
    NUMBER: (write) => write.number,
    TIME: (write) => showTime(write.time),
    BY: (write) => write.actor,
    SERIAL: (write) => write.serial?.toString(),
    'REFUSED BECAUSE': (write) => write.explanation,
  });
  return writes.length === 0 ? rows : [...rows, '', 'Get one with: tfledger export --rejected NUMBER'];
}

export function rejectedCommand(): Command {
  return stateCommand('rejected', 'list the writes that were refused, and kept').action(
    async (options: StateOptions) => {
      const state = stateName(options);
      report(
        options,
        await withLedger(options, ({ client }) => client.states.rejectedWrites(state).all()),
        render,
      );
    },
  );
}
