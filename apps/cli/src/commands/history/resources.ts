import type { Command } from 'commander';
import type { ResourcesQuery, ResourceSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { atOption, repeatable, stateCommand, stateName, targetOption } from '../../options.js';
import { table } from '../../output/table.js';
import { report, showValue } from '../../output/terminal.js';
import { acrossStatesOption, failIfScopeIsPartial, type ScopeOptions } from '../../scope.js';

type Listed = ResourceSummary & { readonly state?: string };

function render(resources: Listed[]): string[] {
  return table(resources, 'No objects.', {
    STATE: (resource) => resource.state,
    ADDRESS: (resource) => resource.address,
    STATUS: ({ deposed, tainted }) => (deposed ? `deposed ${deposed}` : tainted && 'tainted'),
    ID: ({ id }) => (id === undefined || typeof id === 'string' ? id : showValue(id)),
  });
}

function listResources(options: ScopeOptions & ResourcesQuery): Promise<Listed[]> {
  const { scope, at, target, provider, type } = options;
  const query = { at, target, provider, type };
  if (scope !== undefined)
    return withLedger(options, ({ client }) => client.resources.inScope({ ...query, scope }).all());
  const state = stateName(options);
  return withLedger(options, ({ client }) => client.resources.list(state, query).all());
}

export function resourcesCommand(): Command {
  return stateCommand('resources', 'list the objects in a version, or in many states')
    .addOption(acrossStatesOption())
    .addOption(atOption())
    .addOption(targetOption())
    .option('--provider <name>', 'only this provider or alias, such as aws.eu')
    .addOption(repeatable('--type <type>', 'only this resource type, such as aws_s3_bucket'))
    .action(async (options: ScopeOptions & ResourcesQuery) => {
      report(options, await listResources(options), render);
      failIfScopeIsPartial(options);
    });
}
