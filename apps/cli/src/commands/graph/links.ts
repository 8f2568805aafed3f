import type { Command } from 'commander';
import type { StateLink } from '#contract';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { showDependants } from '../../output/readers.js';
import { report } from '../../output/terminal.js';

function render(links: StateLink[]): string[] {
  if (links.length === 0) return ['No links through terraform_remote_state or Terragrunt.'];
  return links.flatMap(({ consumer, producer, address, via, outputs, dependants }) => [
    `${consumer} reads ${producer} as ${address}, ${showDependants(dependants.length, via)}`,
    ...outputs.map(({ name, usedBy }) => `  ${name}: ${usedBy.join(', ') || '(no copy found)'}`),
  ]);
}

export function linksCommand(): Command {
  return stateCommand('links', 'list who consumes the outputs of a state, and whose outputs it consumes')
    .argument('[output]', 'only the consumers of this output')
    .action(async (output: string | undefined, options: StateOptions) => {
      const state = stateName(options);
      report(
        options,
        await withLedger(options, ({ client }) => client.graph.links(state, { output }).all()),
        render,
      );
    });
}
