import type { Command } from 'commander';
import type { AtQuery, OutputSummary, RevealQuery } from '#contract';
import { withLedger } from '../../connection.js';
import { atOption, revealOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { table } from '../../output/table.js';
import { report, showValue } from '../../output/terminal.js';

function render(outputs: OutputSummary[]): string[] {
  return table(outputs, 'No outputs.', {
    OUTPUT: (output) => output.name,
    VALUE: (output) => showValue(output.value),
  });
}

export function outputsCommand(): Command {
  return stateCommand('outputs', 'list the outputs of a version')
    .addOption(atOption())
    .addOption(revealOption())
    .action(async (options: StateOptions & AtQuery & RevealQuery) => {
      const state = stateName(options);
      const { at, reveal } = options;
      report(
        options,
        await withLedger(options, ({ client }) => client.resources.outputs(state, { at, reveal }).all()),
        render,
      );
    });
}
