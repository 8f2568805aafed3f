import type { Command } from 'commander';
import type { ResourcesQuery, ResourceSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { atOption, stateCommand, stateName, targetOption, type StateOptions } from '../../options.js';
import { table } from '../../output/table.js';
import { report, showValue } from '../../output/terminal.js';

function render(resources: ResourceSummary[]): string[] {
  return table(resources, 'No objects.', {
    ADDRESS: (resource) => resource.address,
    STATUS: ({ deposed, tainted }) => (deposed ? `deposed ${deposed}` : tainted && 'tainted'),
    ID: ({ id }) => (id === undefined || typeof id === 'string' ? id : showValue(id)),
  });
}

export function resourcesCommand(): Command {
  return stateCommand('resources', 'list the objects in a version')
    .addOption(atOption())
    .addOption(targetOption())
    .option('--provider <name>', 'only this provider or alias, such as aws.eu')
    .action(async (options: StateOptions & ResourcesQuery) => {
      const state = stateName(options);
      const { at, target, provider } = options;
      report(
        options,
        await withLedger(options, ({ client }) =>
          client.resources.list(state, { at, target, provider }).all(),
        ),
        render,
      );
    });
}
