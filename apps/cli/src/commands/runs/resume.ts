import { hostname } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { LedgerClient } from '#client';
import type { RunDetail } from '#contract';
import { LedgerError } from '#core';
import type { Place, ResumeOutcome } from '#recorder';
import { withLedger, type Connection } from '../../connection.js';
import { stateFor } from '../../directory-state.js';
import { keptRecoveries } from '../../kept-recoveries.js';
import {
  chdirIn,
  noReadBackOption,
  noTapOption,
  overrideOption,
  spoolOption,
  stateCommand,
} from '../../options.js';
import { printJson, remark } from '../../output/terminal.js';
import { showUnapproved } from '../../output/unapproved.js';
import { requireConfirmation } from '../../prompt.js';
import {
  onStandardError,
  placeOf,
  runSettings,
  workingDirectory,
  type RunOptions,
} from '../../run-settings.js';
import { recoverRun, type RecoverOptions } from './recover.js';

type ResumeOptions = RunOptions & RecoverOptions;

/** Follows the chain of resumes from a run to the newest, which is the one to finish. */
async function latestOfChain({ runs }: LedgerClient, run: RunDetail): Promise<RunDetail> {
  const later = [];
  for await (const summary of runs.list(run.state)) {
    if (summary.id === run.id) break;
    later.unshift(summary);
  }
  let latest = run;
  for (const { id, resumes } of later) {
    const next = resumes === latest.id ? await runs.get(id) : undefined;
    if (next?.approval) latest = next;
  }
  return latest;
}

/** The current directory if it has a configuration, and otherwise the run's own if it is on this machine. */
async function placeFor(run: RunDetail, chdir: string | undefined, options: ResumeOptions): Promise<Place> {
  const { configurationFiles, isUnitSource } = await import('#recorder');
  const job = run.jobs.at(-1);
  const candidates =
    chdir === undefined
      ? ['.', ...(job?.host === hostname() && job.directory ? [job.directory] : [])]
      : [chdir];
  const found = candidates.find(
    (path) => configurationFiles(path).length > 0 && !(job?.terragrunt && isUnitSource(resolve(path))),
  );
  if (found === undefined) {
    const ranIn = job?.directory && job.host ? ` It ran in ${job.directory} on ${job.host}.` : '';
    throw new LedgerError(
      'invalid',
      'no_configuration',
      `There is no configuration in ${chdir ?? 'this directory'}.`,
      {
        remedy: `Resume the run in its configuration's directory, or name that with -chdir=DIR.${ranIn}`,
      },
    );
  }
  const state = await stateFor(found, options.state);
  // A mirrored state is found by its location, which is checked later.
  if (state === undefined || state === run.state || job?.mirror)
    return chdir === undefined ? { cwd: workingDirectory(found) } : placeOf(chdir);
  throw new LedgerError('invalid', 'other_state', `The run belongs to ${run.state}, and this is ${state}.`, {
    remedy: 'Resume it in its own directory, or name that with -chdir=DIR.',
  });
}

/** The engine's flags may come first, as `-chdir` does when it stands before the command. */
async function takeRunId(given: readonly string[]): Promise<{ id: string; words: string[] }> {
  const args = (await import('#recorder')).EngineArguments.parse(given);
  const [id, ...others] = args.operands;
  if (id !== undefined) return { id, words: [...args.words(), '--', ...others] };
  throw new LedgerError('invalid', 'bad_arguments', 'No run is named.', {
    remedy: 'List the runs with: tfledger runs',
  });
}

async function resumeRun(
  connection: Connection,
  commandLine: readonly string[],
  options: ResumeOptions,
): Promise<ResumeOutcome> {
  const { client } = connection;
  const runner = await import('#recorder');
  const { id, words } = await takeRunId(commandLine);
  const args = runner.resumeArguments(process, words);
  const given = await client.runs.get(id);
  runner.requireApplied(given);
  const latest = await latestOfChain(client, given);
  if (latest !== given) remark(`Run ${given.id} was taken up by run ${latest.id}.`);
  if (latest.status === 'succeeded') {
    remark(`Run ${latest.id} succeeded, so there is nothing to resume.`);
    return { exitCode: 0, unapproved: [], staleOutputs: [] };
  }
  const place = await placeFor(latest, await chdirIn(words), options);
  const located = await runner.locateAs(
    runSettings(connection, { ...options, state: latest.state }, place),
    args,
    latest.state,
  );
  if (await recoverRun(connection, latest.id, options, { place, words }))
    remark(`Recovered run ${latest.id}.`);

  const apply = await runner.loadApply(client, await client.runs.get(latest.id));
  const approvedIn = apply.run.approval?.original?.run;
  const original = approvedIn ? await runner.loadApply(client, await client.runs.get(approvedIn)) : apply;
  const remainder = new runner.Remainder(apply);
  const yes = options.yes || runner.EngineArguments.parse(words).isOn('auto-approve');
  const { createsInDoubt } = remainder;
  // An older server keeps no report, and raised no doubts that the plan could warn of.
  if (createsInDoubt.length > 0 && (await keptRecoveries(client, latest.id)).length === 0) {
    const warning = `The create of ${createsInDoubt.join(', ')} is in doubt. Unless it has been imported it is sent again, and may make a second object.`;
    if (yes) remark(`Warning: ${warning}`);
    else await requireConfirmation(`${warning} Go on?`, options);
  }
  const settings = { ...located, tapped: located.tapped && apply.tapped, yes };
  const outcome = await runner.resume(options.json ? onStandardError(settings) : settings, client, {
    apply,
    original,
    remainder,
    args,
    quiet: options.json === true,
  });

  if (outcome.run === undefined && outcome.exitCode === 0) remark('No change of the run is left.');
  if (outcome.run && outcome.unapproved.length > 0)
    remark(
      ...(await showUnapproved(client, { approved: apply.run.id, refused: outcome.run }, outcome.unapproved)),
      (
        await client.protections
          .of(latest.state)
          .all()
          .catch(() => [])
      ).length > 0
        ? `Undo the difference and resume again, or have the new plan approved with: tfledger approve ${outcome.run}`
        : 'Undo the difference and resume again, or approve a new plan with: tfledger apply',
    );
  else if (outcome.staleOutputs.length > 0)
    remark(
      `These outputs are not up to date: ${outcome.staleOutputs.join(', ')}. The next full apply writes them.`,
    );
  return outcome;
}

export function resumeCommand(): Command {
  return stateCommand('resume', 'finish a failed or interrupted apply, applying only what was approved', {
    runsEngine: true,
  })
    .argument('<run>', 'its id, or the start of it')
    .argument(
      '[arguments...]',
      "the engine's -var, -var-file, -refresh, -lock-timeout or -parallelism, and -chdir=DIR",
    )
    .option('--force', 'recover the run without waiting for its lease to pass')
    .addOption(spoolOption())
    .addOption(noTapOption())
    .addOption(noReadBackOption())
    .addOption(overrideOption())
    .allowUnknownOption()
    .action((first: string, rest: string[], options: ResumeOptions) =>
      withLedger(options, async (connection) => {
        const { exitCode, ...outcome } = await resumeRun(connection, [first, ...rest], options);
        if (options.json) printJson({ finished: exitCode === 0, ...outcome });
        process.exitCode = exitCode;
      }),
    );
}
