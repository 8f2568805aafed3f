import { Option, type Command } from 'commander';
import type { LedgerClient } from '#client';
import { parseDurationMs } from '#core';
import type { NotTheApprovedPlan } from '#recorder';
import { noReadBackOption, noTapOption, overrideOption, stateCommand } from './options.js';
import { remark } from './output/terminal.js';
import { engineWords, withUnlocatedSettings, type RunOptions } from './run-settings.js';

type Name = 'plan' | 'apply' | 'destroy';

interface EngineOptions extends RunOptions {
  readonly approved?: string;
  readonly runIdFile?: string;
}

async function showMismatch(client: LedgerClient, { run, clearance }: NotTheApprovedPlan): Promise<void> {
  const { showUnapproved } = await import('./output/unapproved.js');
  const { approvedIn = '', differences, differenceCount } = clearance;
  remark(
    ...(await showUnapproved(client, { approved: approvedIn, refused: run }, differences)),
    ...(differenceCount > differences.length ? [`  and ${differenceCount - differences.length} more`] : []),
    `No approval was spent. Undo the difference, or have the new plan approved with: tfledger approve ${run}`,
  );
}

async function run(name: Name, given: string[], options: EngineOptions, command: Command): Promise<void> {
  if (given.includes('-help')) command.help();
  const runner = await import('#recorder');
  const words = await engineWords(given, { json: options.json, yes: options.yes && name !== 'plan' });
  process.exitCode = await withUnlocatedSettings(options, given, async (settings, { client }) => {
    if (name === 'plan') return runner.planCommand(settings, words, options.runIdFile);
    try {
      return await runner.applyCommand(settings, name, words, options.approved);
    } catch (error) {
      if (!(error instanceof runner.NotTheApprovedPlan)) throw error;
      await showMismatch(client, error);
      return 1;
    }
  });
}

export function engineCommand(name: Name, description: string): Command {
  const engine = stateCommand(name, description, { runsEngine: true })
    .argument('[arguments...]', `those of the engine's own ${name}, such as -var or -target, and -chdir=DIR`)
    .addOption(noTapOption())
    .allowUnknownOption()
    .action((given: string[], options: EngineOptions, command: Command) =>
      run(name, given, options, command),
    );
  if (name !== 'destroy')
    engine
      .option('--quick', 'read only the objects that the plan changes, and those that they depend on')
      .option('--no-quick', 'read every object, whatever tfledger.yaml says')
      .option(
        '--max-age <duration>',
        'in a quick plan, also read what was last seen longer ago, such as 1d',
        parseDurationMs,
      );
  if (name === 'plan')
    return engine.option('--run-id-file <file>', "write the run's id to this file, for a later step");
  const approved = new Option(
    '--approved <run>',
    'plan again, and apply without a question if that is the plan that was approved in this run; "any" takes whichever matches',
  );
  return engine
    .addOption(noReadBackOption())
    .addOption(approved.conflicts('override'))
    .addOption(overrideOption());
}
