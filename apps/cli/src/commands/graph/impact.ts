import { Option, type Command } from 'commander';
import type { AtQuery } from '#contract';
import { LedgerError } from '#core';
import type { ImpactedObject, ImpactEffect } from '#terraform';
import { withLedger } from '../../connection.js';
import { atOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { showObject } from '../../output/changes.js';
import { showReaders } from '../../output/readers.js';
import { table } from '../../output/table.js';
import { remark, report } from '../../output/terminal.js';

const EFFECTS: Readonly<Record<ImpactEffect, string>> = {
  replace: 'replaced',
  update: 'updated',
  none: 'left alone',
  unknown: 'may be replaced or updated',
  destroy: 'destroyed',
  read: 'read again',
};

function steps(objects: readonly ImpactedObject[]): string[] {
  const lines: string[] = [];
  for (const object of objects) {
    const { destroyStep, createStep, effect } = object;
    const line = (step: number, verb: string): string =>
      `${String(step).padStart(4)}. ${verb} ${showObject(object)}`;
    if (destroyStep) lines[destroyStep - 1] = line(destroyStep, 'destroy');
    if (createStep) lines[createStep - 1] = line(createStep, effect === 'read' ? 'read   ' : 'create ');
  }
  return lines;
}

function render(objects: readonly ImpactedObject[]): string[] {
  const caveat =
    'State cannot tell whether a dependant is replaced, updated or left alone. A recorded plan can.';
  return [
    ...table(objects, 'Nothing is affected.', {
      ADDRESS: showObject,
      EFFECT: ({ effect }) => EFFECTS[effect],
      LIFECYCLE: ({ createBeforeDestroy }) => createBeforeDestroy && 'create before destroy',
      'AS PLANNED IN RUN': ({ shownBy }) => shownBy,
    }),
    '',
    'The order, if all of them are replaced:',
    ...steps(objects),
    ...(objects.some(({ effect }) => effect === 'unknown') ? ['', caveat] : []),
  ];
}

export async function printImpact(
  target: string[],
  options: StateOptions & AtQuery & { readonly readers?: boolean },
): Promise<void> {
  const state = stateName(options);
  const { objects, readers, readersWithin } = await withLedger(options, ({ client }) =>
    client.graph.impact(state, { target, at: options.at }),
  );
  if (readersWithin)
    remark(`States outside ${readersWithin} may read this one too: your token does not see them.`);
  if (options.readers) {
    if (!readers) {
      throw new LedgerError(
        'unavailable',
        'server_too_old',
        'This server does not say which states a change reaches.',
        {
          remedy: 'Upgrade it, or list the readers with: tfledger links',
        },
      );
    }
    report(
      options,
      readers,
      readers.length > 0 ? showReaders : () => ['No state that you may see reads this one.'],
    );
    return;
  }
  const others = readers?.length ? ['', ...showReaders(readers)] : [];
  report(options, objects, () => [...render(objects), ...others]);
  if (options.json && others.length > 0)
    remark('Other states read this one. List them with: tfledger impact --readers');
}

export function impactCommand(): Command {
  return stateCommand('impact', 'list what replacing an object can touch, and in which order')
    .argument('<address...>', 'modules, resources or instances')
    .addOption(atOption())
    .addOption(new Option('--readers', 'list only the other states that it may reach').conflicts('at'))
    .action(printImpact);
}
