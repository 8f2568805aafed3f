import type { Command } from 'commander';
import type { EditTerms } from '#contract';
import { withEditor } from '../../editor.js';
import { reasonOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { report } from '../../output/terminal.js';
import { printImpact } from '../graph/impact.js';

export type TaintOptions = StateOptions & EditTerms & { readonly dryRun?: boolean };

const WORDING = {
  taint: { done: 'Tainted', nothing: 'It is tainted already.' },
  untaint: { done: 'Untainted', nothing: 'It is not tainted.' },
};

export async function setTaint(
  operation: keyof typeof WORDING,
  target: string[],
  options: TaintOptions,
): Promise<void> {
  const state = stateName(options);
  const { done, nothing } = WORDING[operation];
  const outcome = await withEditor(options, state, ({ client, commit }) =>
    commit((terms) => client.edits[operation](state, { ...terms, target, reason: options.reason })),
  );
  report(options, outcome, ({ objects, version }) =>
    objects.length === 0
      ? [`${nothing} Nothing was changed.`]
      : [...objects.map(({ address }) => `${done} ${address}`), `${state} is now at version ${version}.`],
  );
}

export function editCommand(name: string, description: string): Command {
  return stateCommand(name, description)
    .argument('<address...>', 'modules, resources or instances')
    .addOption(reasonOption());
}

export function taintCommand(): Command {
  return editCommand('taint', 'mark objects to be replaced by the next apply')
    .option('--dry-run', 'only list the impact')
    .action((target: string[], options: TaintOptions) =>
      options.dryRun ? printImpact(target, options) : setTaint('taint', target, options),
    );
}
