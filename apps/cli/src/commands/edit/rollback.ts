import type { Command } from 'commander';
import type { EditTerms, RollbackChange, RollbackOutputChange, RollbackPreview } from '#contract';
import { withLedger } from '../../connection.js';
import { withEditor } from '../../editor.js';
import { reasonOption, stateCommand, stateName, wholeNumber, type StateOptions } from '../../options.js';
import { showObject } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { counted, printLines, report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';

/** The gravest first. */
const EFFECTS: Readonly<Record<RollbackChange['effect'], string>> = {
  forgotten: 'forgotten: it goes on existing, unmanaged',
  revived: 'revived: it may no longer exist',
  reverted: 'reverted to what the state said then',
  moved: 'moved back to',
};

const OUTPUT_EFFECTS: Readonly<Record<RollbackOutputChange['effect'], string>> = {
  removed: 'removed',
  restored: 'restored',
  reverted: EFFECTS.reverted,
};

function render(preview: RollbackPreview): string[] {
  const { changes, outputs = [], currentVersion, comparedWith } = preview;
  const groups = Object.keys(EFFECTS)
    .map((effect) => ({ effect, members: changes.filter((change) => change.effect === effect) }))
    .filter(({ members }) => members.length > 0);
  const counts = [
    ...groups.map(({ effect, members }) => `${counted(members.length, 'object')} ${effect}`),
    ...(outputs.length > 0 ? [`${counted(outputs.length, 'output')} changed`] : []),
  ];
  const differences = [
    ...groups
      .flatMap(({ members }) => members)
      .map((change) => ({
        name: showObject(change),
        fate: `${EFFECTS[change.effect]} ${change.movedTo ?? ''}`,
      })),
    ...outputs.map(({ name, effect }) => ({ name: `output.${name}`, fate: OUTPUT_EFFECTS[effect] })),
  ];
  const rows = [
    ...table(differences, preview.outputs ? 'No object or output differs.' : 'No object differs.', {
      ADDRESS: ({ name }) => name,
      'WOULD BE': ({ fate }) => fate,
    }),
    ...(counts.length > 0 ? [`In all: ${counts.join(', ')}.`] : []),
    ...(preview.outputs ? [] : ['This server is too old to say which outputs would change.']),
  ];
  if (comparedWith === currentVersion) return rows;
  return [
    `Version ${currentVersion} is opaque, so this compares with version ${comparedWith}. Objects added since would be forgotten too.`,
    ...rows,
  ];
}

export function rollbackCommand(): Command {
  return stateCommand('rollback', 'make an old version the newest; no real object is touched')
    .argument('<version>', 'the version to go back to', wholeNumber)
    .addOption(reasonOption())
    .option('--dry-run', 'only show what would be forgotten and revived')
    .action(async (version: number, options: StateOptions & EditTerms & { dryRun?: boolean }) => {
      const state = stateName(options);
      if (options.dryRun)
        return report(
          options,
          await withLedger(options, ({ client }) => client.edits.previewRollback(state, version)),
          render,
        );
      await withEditor(options, state, async ({ client, commit }) => {
        const preview = await client.edits.previewRollback(state, version);
        if (!options.json) printLines(render(preview));
        await requireConfirmation(
          `Roll ${state} back from version ${preview.currentVersion} to ${version}?`,
          options,
        );
        const request = { version, reason: options.reason, expectedVersion: preview.currentVersion };
        const outcome = await commit((terms) => client.edits.rollback(state, { ...terms, ...request }));
        report(options, { ...outcome, changes: preview.changes }, () => [
          `${state} is now at version ${outcome.version}, a copy of version ${version}. Run a plan to compare it with what exists.`,
        ]);
      });
    });
}
