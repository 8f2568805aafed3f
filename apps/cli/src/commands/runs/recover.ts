import { existsSync, rmSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { RecoverRun, RecoveryReport, RunSummary } from '#contract';
import { LedgerError, messageOf } from '#core';
import { withLedger, type Connection } from '../../connection.js';
import { locationOf, type EngineSite } from '../../editor.js';
import { keptRecoveries } from '../../kept-recoveries.js';
import { reasonOption, spoolOption, stateCommand, stateName, type StateOptions } from '../../options.js';
import { showDoubts } from '../../output/doubts.js';
import { showKeptRecovery, showOutcome, showRecovery } from '../../output/recovery.js';
import { counted, printLines, remark, report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';
import { placeOf } from '../../run-settings.js';
import type { Recovered } from './recover/mirrored.js';
import type { LedgerClient } from '#client';

export interface RecoverOptions extends StateOptions, Omit<RecoverRun, 'revision' | 'stage'> {
  readonly spool?: string;
}

function mayHaveLeftItsLock({ applier, status }: RunSummary): boolean {
  return applier !== undefined && status !== 'succeeded';
}

/** The lock's holder comes first, because nothing can be written while it has the lock. */
async function runToRecover({ runs, states }: LedgerClient, state: string): Promise<string | undefined> {
  const { lock, mirror } = await states.get(state);
  const holder = lock?.runId;
  const id = holder ?? (await runs.unrecovered(state).page()).items[0]?.id;
  // A run that had nothing to save may still have left its lock in another backend.
  if (id === undefined && mirror) return (await runs.list(state).page()).items.find(mayHaveLeftItsLock)?.id;
  if (id !== undefined || !lock) return id;
  throw new LedgerError(
    'conflict',
    'run_not_recorded',
    `${state} is locked by ${lock.actor}, but not by a recorded run.`,
    {
      remedy: `There is nothing to recover from. If its holder is dead, run: terraform force-unlock ${lock.id}`,
    },
  );
}

async function uploadSpool({ runs }: LedgerClient, id: string, given: string | undefined): Promise<void> {
  const { spoolPath } = await import('#recorder');
  const path = given ?? spoolPath(id, process.env);
  if (given === undefined && !existsSync(path)) return;
  const spool = await readFile(path).catch((error: unknown) => {
    throw new LedgerError('invalid', 'bad_spool', `The spool cannot be read: ${messageOf(error)}`);
  });
  await runs.uploadSpool(id, spool);
  remark(`Uploaded the records in ${path}.`);
  if (given !== undefined || (await runs.get(id)).status === 'running') return;
  // A run that only seems dead may have added to the spool since it was read.
  if (statSync(path, { throwIfNoEntry: false })?.size === spool.length) rmSync(path, { force: true });
}

function requireStopped({ status, lastSeenAt }: RunSummary): void {
  if (status !== 'running') return;
  throw new LedgerError(
    'conflict',
    'run_alive',
    `The run may still be alive: it was last heard at ${lastSeenAt}.`,
    {
      remedy: 'Wait until it shows as interrupted or, if you know that it is dead, pass --force.',
    },
  );
}

async function outcomeOf({ doubts }: LedgerClient, done: RecoveryReport): Promise<string[]> {
  if (done.staged) return ['The run is not recovered yet.'];
  const { raisedDoubts: raised = [], unrecoverable, state } = done;
  if (raised.length === 0) return [showOutcome(done)];
  const kept = `The state keeps ${counted(raised.length, 'doubt')}, listed by "tfledger doubts".`;
  if (unrecoverable === undefined)
    return [showOutcome(done), `${kept} Before the next apply, run: tfledger doubts adopt`];
  // The report of a state that cannot be rebuilt names no call.
  const open = await doubts.list(state).all();
  return [showOutcome(done), kept, '', ...showDoubts(open.filter(({ id }) => raised.includes(id)))];
}

/** For a run that needs nothing: what its recoveries reported. */
async function showEarlier(client: LedgerClient, id: string): Promise<void> {
  for (const kept of await keptRecoveries(client, id)) printLines([...showKeptRecovery(kept), '']);
}

/** Resolves with undefined when the run needs nothing. */
export async function recoverRun(
  connection: Connection,
  id: string,
  options: RecoverOptions,
  site?: EngineSite,
): Promise<Recovered | undefined> {
  const { client } = connection;
  const { id: runId } = await client.runs.get(id);
  await uploadSpool(client, runId, options.spool);
  const run = await client.runs.get(runId);
  if (run.recorded && !options.force) requireStopped(run);
  const location = run.jobs.at(-1)?.mirror && (await locationOf(client, run.state));
  if (!location) return previewAndRecover(client, runId, options);
  const { recoverMirrored } = await import('./recover/mirrored.js');
  return recoverMirrored(
    connection,
    run,
    location,
    { ...(site ?? { place: placeOf(undefined), words: [] }), isOptional: options.dismiss },
    (check) => previewAndRecover(client, runId, options, check),
  );
}

/** `checkMirrored` is given for a mirrored state, whose results are then staged. */
async function previewAndRecover(
  client: LedgerClient,
  runId: string,
  options: RecoverOptions,
  checkMirrored?: (preview: RecoveryReport) => void,
): Promise<RecoveryReport | undefined> {
  const { force, dismiss, reason, json, yes } = options;
  const run = await client.runs.get(runId);
  if (run.recorded && run.status !== 'running' && run.status !== 'interrupted' && !run.needsRecovery)
    return undefined;
  const preview = await client.runs.previewRecovery(runId);
  if (!dismiss) checkMirrored?.(preview);

  // With --yes no preview is shown or enforced, and the result is printed in its place.
  if (!yes) {
    if (json) remark(...showRecovery(preview));
    else printLines(showRecovery(preview));
    if (preview.unrecoverable && !dismiss)
      throw new LedgerError('conflict', 'unrecoverable_state', preview.unrecoverable);
    const giveUp = 'Give these results up? The objects that the run created are kept as doubts.';
    await requireConfirmation(dismiss ? giveUp : 'Recover this run?', options);
  }
  const result = await client.runs.recover(runId, {
    force,
    dismiss,
    reason,
    stage: checkMirrored && true,
    revision: yes ? undefined : preview.revision,
  });
  // Somebody else settled it the other way meanwhile, and their report is the one to show.
  const isOvertaken = result.status === (dismiss ? 'recovered' : 'dismissed');
  if (isOvertaken && !result.staged && result.version === undefined) return undefined;
  if (yes && !json) printLines(showRecovery({ ...result, status: preview.status }));
  return result;
}

export function recoverCommand(): Command {
  return stateCommand('recover', 'write what a killed apply did into the state, and release its lock')
    .argument('[run]', "the run (default: the one that holds the state's lock, or has unsaved results)")
    .option('--force', "do not wait for the run's lease to pass")
    .option('--dismiss', "release the lock and give up the run's results")
    .addOption(spoolOption())
    .addOption(reasonOption())
    .action((given: string | undefined, options: RecoverOptions) =>
      withLedger(options, async (connection) => {
        const { client } = connection;
        const id = given ?? (await runToRecover(client, stateName(options)));
        const result = id === undefined ? undefined : await recoverRun(connection, id, options);
        if (id !== undefined && !result && !options.json) await showEarlier(client, id);
        const lines = result && !options.json ? await outcomeOf(client, result) : ['Nothing to recover.'];
        report(options, result ?? null, () => lines);
      }),
    );
}
