import type { Command } from 'commander';
import type { OrphanList, OrphansQuery } from '#contract';
import type { Orphan, OrphanReason } from '#terraform';
import { withLedger } from '../../connection.js';
import { withEditor, type Editor } from '../../editor.js';
import { reasonOption, stateCommand, stateName, targetOption } from '../../options.js';
import { table } from '../../output/table.js';
import { counted, printJson, printLines, remark, report, showTime } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';
import { engineWords, onStandardError, withUnlocatedSettings, type RunOptions } from '../../run-settings.js';
import type { LedgerClient } from '#client';

interface RemoveOptions extends RunOptions, OrphansQuery {
  readonly forget?: boolean;
  readonly reason?: string;
}

const REASONS: Readonly<Record<OrphanReason, string>> = {
  'block-removed': 'block removed',
  'count-shrunk': 'count shrunk',
  'key-removed': 'key removed',
  'module-removed': 'module removed',
  'repetition-changed': 'count or for_each added, removed or swapped',
  'no-move-target': 'moved to an address that has no block',
  disabled: 'disabled',
};

function render(orphans: readonly Orphan[]): string[] {
  return table(orphans, 'No orphans.', {
    ADDRESS: ({ address }) => address,
    REASON: ({ reason, forgotten }) =>
      REASONS[reason] + (forgotten ? '; to be forgotten, not destroyed' : ''),
  });
}

async function listOrphans(client: LedgerClient, options: RemoveOptions): Promise<OrphanList> {
  const list = await client.orphans.list(stateName(options), { target: options.target });
  const { runId, time, targeted, outOfDate } = list.plan;
  if (!options.json) remark(`By the plan of run ${runId}, at ${showTime(time)}.`);
  if (targeted) remark('Only targeted plans are recorded, so there may be more. Run: tfledger plan');
  if (outOfDate) remark('The plan is out of date: the state has changed since. Run: tfledger plan');
  return list;
}

/** Drops the data sources and, with `--forget`, the rest. Returns what it dropped and what is left to destroy. */
async function forget(
  { client, commit }: Editor,
  options: RemoveOptions,
): Promise<{ dropped: Orphan[]; managed: Orphan[] }> {
  const { version, orphans } = await listOrphans(client, options);
  const managed = orphans.filter(({ mode }) => mode === 'managed');
  const dropped = orphans.filter(({ mode }) => options.forget || mode === 'data');
  if (!options.json) printLines(render(orphans));
  if (options.forget && managed.length > 0) {
    await requireConfirmation(
      `Forget ${counted(managed.length, 'object')}, leaving them to exist unmanaged?`,
      options,
    );
  }
  if (dropped.length > 0) {
    const { target, reason } = options;
    const mode = options.forget ? undefined : 'data';
    const request = { target, mode, reason, expectedVersion: version } as const;
    await commit((terms) => client.orphans.forget(stateName(options), { ...terms, ...request }));
    if (!options.json) printLines([`Dropped ${counted(dropped.length, 'orphan')} from the state.`]);
  }
  return { dropped, managed: options.forget ? [] : managed };
}

async function remove(given: string[], _own: object, command: Command): Promise<void> {
  const options = command.optsWithGlobals<RemoveOptions>();
  const { dropped, managed } = await withEditor(
    options,
    stateName(options),
    (editor) => forget(editor, options),
    given,
  );
  if (managed.length === 0) return options.json ? printJson(dropped) : undefined;

  const { destroyOrphans, EngineArguments, locateAs } = await import('#recorder');
  const words = await engineWords(given, options);
  process.exitCode = await withUnlocatedSettings(options, given, async (unlocated) => {
    const args = EngineArguments.forCommand('plan', given, unlocated.env);
    const settings = await locateAs(unlocated, args, stateName(options));
    return destroyOrphans(options.json ? onStandardError(settings) : settings, managed, words);
  });
  if (options.json && process.exitCode === 0) printJson([...dropped, ...managed]);
}

export function orphansCommand(): Command {
  const removeCommand = stateCommand('remove', 'destroy orphans in a recorded apply that may do nothing else')
    .argument('[engine flags...]', 'after --, such as -var-file=FILE or -chdir=DIR')
    .addOption(targetOption())
    .option('--forget', 'only drop them from the state')
    .addOption(reasonOption())
    .showHelpAfterError("The engine's flags go after --, as in: tfledger orphans remove -- -var-file=FILE")
    .action(remove);
  return stateCommand('orphans', 'list the objects that the configuration no longer has')
    .addOption(targetOption())
    .addCommand(removeCommand)
    .action(async (options: RemoveOptions) => {
      const { orphans, plan } = await withLedger(options, ({ client }) => listOrphans(client, options));
      const { runId, outOfDate } = plan;
      report(
        options,
        orphans.map((orphan) => ({ ...orphan, runId, outOfDate })),
        render,
      );
    });
}
