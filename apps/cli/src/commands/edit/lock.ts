import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { reasonOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { report } from '../../output/terminal.js';
import { whoAmI } from '../../who-am-i.js';

export function lockCommand(): Command {
  return stateCommand('lock', 'hold a state, so that nothing can plan or change it')
    .addOption(reasonOption().makeOptionMandatory())
    .action(async (options: StateOptions & { reason: string }) => {
      const state = stateName(options);
      const request = { reason: options.reason, who: whoAmI() };
      const held = await withLedger(options, ({ client }) => client.locks.hold(state, request));
      report(options, held, () => [`${state} is locked. Release it with: tfledger unlock`]);
    });
}
