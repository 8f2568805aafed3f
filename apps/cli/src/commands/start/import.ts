import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { ImportOutcome } from '#contract';
import { whileCatchingUp } from '../../catching-up.js';
import { withLedger } from '../../connection.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { counted, remark, report } from '../../output/terminal.js';

interface ImportOptions extends StateOptions {
  readonly replace?: boolean;
}

function lineageWarning(path: string, { version, lineageChange }: ImportOutcome): string[] {
  if (!lineageChange) return [];
  return [
    `Warning: ${path} has the lineage ${lineageChange.to}, and version ${version - 1} has ${lineageChange.from}. ` +
      'Unless the state was created anew between them, these are unrelated states, which diff and blame will treat as one. ' +
      'Import each under a name of its own.',
  ];
}

async function importFiles(paths: string[], options: ImportOptions): Promise<void> {
  const state = stateName(options);
  const { about, readImportFiles } = await import('../../import-files.js');
  const files = await readImportFiles(paths);
  const batch = createHash('sha256')
    .update(
      files
        .map((file) => file.sha256)
        .sort()
        .join(),
    )
    .digest('hex');

  const outcomes: (ImportOutcome & { file: string })[] = [];
  await withLedger(options, async ({ client }) => {
    for (const [index, { path, time, serial }] of files.entries()) {
      const query = {
        time: time.toISOString(),
        batch,
        replace: options.replace,
        more: index < files.length - 1,
      };
      const send = async (): Promise<ImportOutcome> =>
        client.states.import(state, await readFile(path), query);
      const outcome = await about(path, () =>
        whileCatchingUp(send, () => remark('The server is still indexing earlier versions.')),
      );
      outcomes.push({ file: path, ...outcome });
      remark(
        `[${index + 1}/${files.length}] ${path}: serial ${serial} ${outcome.imported ? 'is now' : 'is already'} version ${outcome.version}`,
        ...lineageWarning(path, outcome),
      );
    }
  });
  const imported = outcomes.filter((outcome) => outcome.imported).length;
  const skipped = imported < outcomes.length ? `; ${outcomes.length - imported} already there` : '';
  report(options, outcomes, () => [`Imported ${counted(imported, 'version')} into ${state}${skipped}.`]);
  (await import('../../workspace-warning.js')).warnOfWorkspaces(files.map(({ path }) => path));
}

export function importCommand(): Command {
  return stateCommand('import', 'add state files, or a whole history of them, as versions')
    .argument('<files...>', 'state files, or directories of them, in any order')
    .option('--replace', 'allow adding to a state that has versions; the newest file becomes current')
    .action(importFiles);
}
