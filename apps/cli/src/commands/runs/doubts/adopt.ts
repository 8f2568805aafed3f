import type { Command } from 'commander';
import type { AdoptedObject, FoundObject } from '#contract';
import { hasCode, LedgerError } from '#core';
import type { Finding } from '#recorder';
import { withEditor, type Editor } from '../../../editor.js';
import { noTapOption, stateCommand } from '../../../options.js';
import { adoptionRow, showAdoption, type AdoptionRow } from '../../../output/adoption.js';
import { counted, print, printJson, remark } from '../../../output/terminal.js';
import { requireConfirmation } from '../../../prompt.js';
import { engineWords, onStandardError, withRunSettings, type RunOptions } from '../../../run-settings.js';
import type { LedgerClient } from '#client';

async function versionOf({ states }: LedgerClient, state: string): Promise<number> {
  try {
    return (await states.get(state)).version;
  } catch (error) {
    if (hasCode(error, 'unknown_state')) return 0;
    throw error;
  }
}

/** An unrecovered run's objects are in no state yet, so one could be mistaken for the object of a doubt. */
async function requireRecovered({ doubts }: LedgerClient, state: string): Promise<void> {
  const [run] = (await doubts.page(state, { limit: 1 })).unrecoveredRuns;
  if (run === undefined) return;
  throw new LedgerError('conflict', 'unrecovered_run', `Run ${run} has results that no version holds.`, {
    remedy: `Wait for it to end or, if it has stopped, run: tfledger recover ${run}`,
  });
}

function foundIn(findings: readonly Finding[]): FoundObject[] {
  return findings.flatMap((finding) =>
    finding.outcome === 'found' ? [{ doubt: finding.doubt.id, object: finding.match.object }] : [],
  );
}

async function settle(
  { client: { doubts }, commit }: Editor,
  state: string,
  expectedVersion: number,
  findings: readonly Finding[],
  options: RunOptions,
): Promise<AdoptionRow[]> {
  const say = options.json ? remark : print;
  const found = foundIn(findings);
  const preview: readonly AdoptedObject[] =
    found.length > 0
      ? (await doubts.adopt(state, { expectedVersion, objects: found, preview: true })).objects
      : [];
  const rows = findings.map((finding) =>
    adoptionRow(
      finding,
      preview.find(({ doubt }) => doubt === finding.doubt.id),
    ),
  );
  say(...rows.flatMap(showAdoption));

  const idsOf = (outcome: AdoptionRow['outcome']): string[] =>
    rows.filter((row) => row.outcome === outcome).map(({ id }) => id);
  const [objects, absent] = [found.filter(({ doubt }) => idsOf('found').includes(doubt)), idsOf('absent')];
  if (objects.length + absent.length === 0) return rows;
  const steps = [
    ...(objects.length > 0 ? [`import ${counted(objects.length, 'object')}`] : []),
    ...(absent.length > 0 ? [`close ${counted(absent.length, 'doubt')} with no object`] : []),
  ];
  await requireConfirmation(`Go on, and ${steps.join(' and ')}?`, options).catch((error: unknown) => {
    if (options.json) printJson(rows);
    throw error;
  });
  if (objects.length > 0) {
    const { version } = await commit((terms) => doubts.adopt(state, { ...terms, expectedVersion, objects }));
    say(`Wrote version ${version}, with ${counted(objects.length, 'adopted object')}.`);
  }
  if (absent.length > 0) {
    await doubts.settle(state, { ids: absent, how: 'absent' });
    say(`Closed ${counted(absent.length, 'doubt')} with no object.`);
  }
  return rows.map((row) =>
    row.outcome === 'found' || row.outcome === 'absent'
      ? { ...row, outcome: row.outcome === 'found' ? 'adopted' : 'absent', settled: true }
      : row,
  );
}

async function adopt(given: string[], own: RunOptions): Promise<void> {
  const runner = await import('#recorder');
  const words = await engineWords(given, {});
  const args = runner.EngineArguments.parse(words);
  const options = { ...own, yes: own.yes || args.isOn('auto-approve'), json: own.json || args.isOn('json') };
  const settings = await withRunSettings(options, given, (located) => Promise.resolve(located));
  const { state, client } = settings.ledger;
  await withEditor(
    options,
    state,
    async (editor) => {
      await requireRecovered(client, state);
      const version = await versionOf(client, state);
      const findings = await runner.findObjects(onStandardError(settings), words);
      if (!findings) return void (process.exitCode = 1);
      if (findings.length === 0 && !options.json) return print('No doubts.');

      const rows = await settle(editor, state, version, findings, options);
      if (options.json) printJson(rows);
      const left = rows.filter(({ settled }) => !settled);
      if (left.length === 0) return;
      remark(
        `${counted(left.length, 'doubt')} left open. Import the object with the engine if there is one, or close the doubt with: tfledger doubts dismiss ADDRESS --reason TEXT`,
      );
      // Only what would stop an apply is a failure, unless the doubt was named.
      if (args.operands.length > 0 || left.some(({ outcome }) => outcome !== 'unknown')) process.exitCode = 1;
    },
    given,
  );
}

export function adoptCommand(): Command {
  return stateCommand('adopt', 'look for the objects of creates in doubt, and import those that are found', {
    runsEngine: true,
  })
    .argument(
      '[arguments...]',
      "addresses or ids of doubts (default: all), the engine's -var and -var-file, and -chdir=DIR",
    )
    .addOption(noTapOption())
    .allowUnknownOption()
    .action((given: string[], _own: object, command: Command) =>
      adopt(given, command.optsWithGlobals<RunOptions>()),
    );
}
