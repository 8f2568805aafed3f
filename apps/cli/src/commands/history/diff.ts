import type { Command } from 'commander';
import type { ChangeOrigin, DiffQuery, ObjectDiff } from '#contract';
import { withLedger } from '../../connection.js';
import { revealOption, stateCommand, stateName, targetOption, type StateOptions } from '../../options.js';
import { showChange, showObject } from '../../output/changes.js';
import { report } from '../../output/terminal.js';

function showOrigin({ outside, sideEffectOf }: ChangeOrigin): string {
  if (outside) return `  (an outside change, drift #${outside.finding})`;
  return sideEffectOf ? `  (a side effect of version ${sideEffectOf})` : '';
}

function render(diffs: ObjectDiff[]): string[] {
  if (diffs.length === 0) return ['No object or output differs.'];
  return diffs.flatMap((diff) => [
    `${showObject(diff)}: ${diff.action}`,
    ...diff.changes.map((change) => `  ${showChange(change)}${showOrigin(change)}`),
  ]);
}

export function diffCommand(): Command {
  return stateCommand('diff', 'print what differs between two versions')
    .argument(
      '<from>',
      'a version, a time or an age; 0, or a time before the first version, is the empty state',
    )
    .argument('<to>', 'a version, a time or an age')
    .addOption(targetOption())
    .addOption(revealOption())
    .action(
      async (from: string, to: string, options: StateOptions & Pick<DiffQuery, 'target' | 'reveal'>) => {
        const state = stateName(options);
        const query = { from, to, target: options.target, reveal: options.reveal };
        report(
          options,
          await withLedger(options, ({ client }) => client.resources.diff(state, query).all()),
          render,
        );
      },
    );
}
