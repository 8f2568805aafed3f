import { realpathSync } from 'node:fs';
import { Option, type Command } from 'commander';
import type { RunStep, StepObject } from '#contract';
import { didYouMean, hasCode, LedgerError } from '#core';
import { withLedger } from '../../connection.js';
import { repeatable, revealOption, stateCommand, type StateOptions } from '../../options.js';
import { showReclassified } from '../../output/reclassified.js';
import { showReplay, showStep, type ShownStep } from '../../output/replay.js';
import { print, printJson, printLines, report } from '../../output/terminal.js';
import { ask } from '../../prompt.js';
import { workingDirectory } from '../../run-settings.js';
import type { LedgerClient } from '#client';

interface ReplayOptions extends StateOptions {
  readonly dir?: string;
  readonly var?: string[];
  readonly step?: boolean;
  readonly until?: string;
  readonly rules?: string;
  readonly reveal?: boolean;
}

const WITHOUT_ENGINE = ['step', 'until', 'rules'];

async function replayWithEngine(client: LedgerClient, id: string, options: ReplayOptions): Promise<void> {
  if (options.reveal)
    throw new LedgerError('invalid', 'bad_arguments', '--reveal goes with --step, --until or --rules.');
  const { loadApply, replay } = await import('#recorder');
  const result = await replay(
    {
      env: process.env,
      inputs: options.dir && realpathSync(workingDirectory(options.dir)),
      variables: options.var ?? [],
      onProgress({ event, address, action }) {
        if (!options.json && (event === 'apply_complete' || event === 'apply_errored'))
          print(`${address}: ${action} ${event === 'apply_complete' ? 'succeeded' : 'failed'}`);
      },
    },
    client,
    await loadApply(client, await client.runs.get(id)),
  );
  report(options, result, showReplay);
  if (!result.reproduced) process.exitCode = 1;
}

/** The step with that number, or the last one about that address. */
function lastStep(steps: readonly RunStep[], until: string): number {
  const isNumber = /^\d+$/.test(until);
  const found = steps.findLast(({ step, address }) =>
    isNumber ? step === Number(until) : address === until,
  );
  if (found) return found.step;
  const addresses = steps.flatMap(({ address }) => address ?? []);
  throw new LedgerError(
    'not-found',
    'unknown_step',
    isNumber ? `There is no step ${until}: the run has ${steps.length}.` : `No step is about ${until}.`,
    { remedy: didYouMean(until, addresses, 'List the steps with --step.') },
  );
}

async function wantsNext(): Promise<boolean> {
  return !/^q/i.test((await ask('Enter for the next step, q to stop: ')) ?? 'q');
}

async function walk({ steps: api }: LedgerClient, id: string, options: ReplayOptions): Promise<void> {
  const { reveal, until, json, yes } = options;
  const steps = await api.list(id, { reveal }).all();
  const last = until === undefined ? steps.length : lastStep(steps, until);
  const stateAfter = (step: number): Promise<StepObject[] | undefined> =>
    api
      .state(id, step, { reveal })
      .all()
      .catch((error: unknown) => {
        if (hasCode(error, 'no_step_state')) return undefined;
        throw error;
      });

  const shown: ShownStep[] = [];
  for (const step of steps.slice(0, last)) {
    const isLast = step.step === last;
    const withState = { ...step, state: options.step || isLast ? await stateAfter(step.step) : undefined };
    if (json) shown.push(withState);
    else printLines(showStep(withState, steps.length, isLast && until !== undefined));
    const pauses = options.step && !isLast && !json && !yes && process.stdin.isTTY && process.stdout.isTTY;
    if (pauses && !(await wantsNext())) return;
  }
  if (json) printJson(shown);
  else if (steps.length === 0)
    print(`The run changed nothing, and no call failed. List its calls with: tfledger run ${id} --all`);
}

async function tryRules(
  { steps }: LedgerClient,
  id: string,
  path: string,
  options: ReplayOptions,
): Promise<void> {
  const { readRetryRules, reclassify } = await import('../../other-rules.js');
  const rules = await readRetryRules(path);
  report(
    options,
    reclassify(rules, await steps.attempts(id, { reveal: options.reveal }).all()),
    showReclassified,
  );
}

export function replayCommand(): Command {
  return stateCommand('replay', 'run an apply again offline, against its recording, or walk through it')
    .argument('<run>', 'its id, or the start of it')
    .addOption(
      new Option('--dir <directory>', 'where file() and templatefile() read from').conflicts(WITHOUT_ENGINE),
    )
    .addOption(
      repeatable('--var <name=value>', 'a stand-in for an ephemeral variable').conflicts(WITHOUT_ENGINE),
    )
    .option('--step', 'show each call and the state after it, without an engine')
    .option('--until <address|step>', 'show the calls up to this one, and the whole state then')
    .addOption(
      new Option('--rules <file>', 'show how these retry rules would have classified each failure').conflicts(
        ['step', 'until'],
      ),
    )
    .addOption(revealOption())
    .action((id: string, options: ReplayOptions) =>
      withLedger(options, ({ client }) => {
        if (options.rules !== undefined) return tryRules(client, id, options.rules, options);
        return options.step || options.until !== undefined
          ? walk(client, id, options)
          : replayWithEngine(client, id, options);
      }),
    );
}
