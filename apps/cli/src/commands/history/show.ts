import type { Command } from 'commander';
import type { AtQuery, ResourceDetail, RevealQuery } from '#contract';
import { stringifyJson } from '#core';
import { withLedger } from '../../connection.js';
import { atOption, revealOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { showObject } from '../../output/changes.js';
import { report } from '../../output/terminal.js';

function renderObject(object: ResourceDetail): string[] {
  const attributes = Object.entries(object.attributes).filter(([, value]) => value !== null);
  const width = attributes.reduce((widest, [name]) => Math.max(widest, name.length), 0);
  return [
    `# ${showObject(object)}${object.tainted ? ' (tainted)' : ''}, version ${object.version}`,
    ...(object.provider ? [`# ${object.provider}`] : []),
    ...(object.dependencies.length > 0 ? [`# depends on ${object.dependencies.join(', ')}`] : []),
    ...attributes.flatMap(([name, value]) =>
      `${name.padEnd(width)} = ${stringifyJson(value, '  ')}`.split('\n'),
    ),
  ];
}

function render(objects: ResourceDetail[]): string[] {
  return objects.flatMap((object) => ['', ...renderObject(object)]).slice(1);
}

export function showCommand(): Command {
  return stateCommand('show', "print an object's attributes")
    .argument('<address>', 'an instance, a resource, a module, or output.NAME')
    .addOption(atOption())
    .addOption(revealOption())
    .action(async (address: string, options: StateOptions & AtQuery & RevealQuery) => {
      const state = stateName(options);
      const { at, reveal } = options;
      report(
        options,
        await withLedger(options, ({ client }) =>
          client.resources.show(state, { address, at, reveal }).all(),
        ),
        render,
      );
    });
}
