import type { Command } from 'commander';
import type { EditTerms, RollbackChange, RollbackPreview } from '#contract';
import { withLedger } from '../../connection.js';
import { reasonOption, stateCommand, stateName, wholeNumber, type StateOptions } from '../../options.js';
import { showObject } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { printLines, report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';

const EFFECTS: Readonly<Record<RollbackChange['effect'], string>> = {
  forgotten: 'forgotten: it goes on existing, unmanaged',
  revived: 'revived: it may no longer exist',
  reverted: 'reverted to what the state said then',
  moved: 'moved back to',
};

function render({ changes, currentVersion, comparedWith }: RollbackPreview): string[] {
  const rows = table(changes, 'No object differs.', {
    ADDRESS: showObject,
    'WOULD BE': ({ effect, movedTo = '' }) => `${EFFECTS[effect]} ${movedTo}`,
  });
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
      await withLedger(options, async ({ client }) => {
        const preview = await client.edits.previewRollback(state, version);
        if (options.dryRun) return report(options, preview, render);
        if (!options.json) printLines(render(preview));
        await requireConfirmation(
          `Roll ${state} back from version ${preview.currentVersion} to ${version}?`,
          options,
        );
        const request = { version, reason: options.reason, expectedVersion: preview.currentVersion };
        const outcome = await client.edits.rollback(state, request);
        report(options, { ...outcome, changes: preview.changes }, () => [
          `${state} is now at version ${outcome.version}, a copy of version ${version}. Run a plan to compare it with what exists.`,
        ]);
      });
    });
}
