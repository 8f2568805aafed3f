import { Option, type Command } from 'commander';
import { LedgerError } from '#core';
import type { MigrateOptions } from '../../migrate/run-migrate.js';
import { scopeOption, stateCommand } from '../../options.js';

async function migrate(words: string[], options: MigrateOptions): Promise<void> {
  const [first] = words;
  // Otherwise `migrate NAME` would move the directory's state instead.
  if (first !== undefined && !first.startsWith('-')) {
    throw new LedgerError('invalid', 'bad_arguments', `"${first}" is not a flag of the engine's.`, {
      remedy: 'Name a state with --state NAME, or several with --scope GLOB.',
    });
  }
  if (options.prefix !== undefined && options.organization === undefined)
    throw new LedgerError('invalid', 'bad_arguments', '--prefix is for workspaces.', {
      remedy: 'Add --organization.',
    });
  await (await import('../../migrate/run-migrate.js')).runMigrate(words, options);
}

export function migrateCommand(): Command {
  return stateCommand('migrate', 'make tfledger the backend of mirrored states')
    .argument('[engine flags...]', 'after --, such as -var-file=FILE or -chdir=DIR')
    .addOption(scopeOption('every mirrored state whose name matches, such as prod/*').conflicts('state'))
    .option('--lock-table <name>', 'the DynamoDB table in which the old pipelines lock')
    .addOption(
      new Option(
        '--organization <name>',
        'also bind each to a workspace there, for the remote backend or the cloud block',
      ).conflicts('undo'),
    )
    .option(
      '--prefix <text>',
      "what stands before an old workspace's name (default: the state's name and a dot)",
    )
    .option('--dry-run', 'show what would happen, and change nothing')
    .option('--undo', 'push the newest version back to the old backend, which this directory must have again')
    .action(migrate);
}
