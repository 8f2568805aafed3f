import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { quote } from 'shlex';
import { LedgerError, messageOf } from '#core';
import { announceRun } from './announce-run.js';
import { applyPlan, type Approval } from './apply-plan.js';
import { askForApproval } from './approval.js';
import { EngineArguments } from './engine/arguments.js';
import { pathFrom } from './engine/piped-inputs.js';
import type { Job } from './job.js';
import { loadPlan, makePlan } from './make-plan.js';
import { locate } from './mirror/locate.js';
import { HAS_CHANGES } from './plan-pass.js';
import { applyApproved } from './review/apply-approved.js';
import { mayApplyUnapproved, tellOfProtection } from './review/clearance.js';
import { SavedPlan } from './saved-plan.js';
import { notify, type RunSettings, type UnlocatedSettings } from './settings.js';
import { withJob, type JobOutcome } from './with-job.js';

const APPLY_ONLY_FLAGS = ['auto-approve', 'suppress-forget-errors'];

function badArguments(message: string, remedy: string): LedgerError {
  return new LedgerError('invalid', 'bad_arguments', message, { remedy });
}

function refuseOperands(command: string, operands: readonly string[]): void {
  if (operands.length === 0) return;
  // The word is not quoted: it may be the value of a mistyped -var.
  throw badArguments(`Too many arguments for ${command}.`, 'To work in another directory, use -chdir=DIR.');
}

async function saveRunId({ place }: RunSettings, name: string, id: string): Promise<void> {
  await writeFile(resolve(place.cwd, name), `${id}\n`).catch((error: unknown) => {
    throw badArguments(
      `The run's id cannot be written: ${messageOf(error)}`,
      'Name a file in a directory that exists.',
    );
  });
}

async function savePlan({ place }: RunSettings, name: string, file: SavedPlan): Promise<void> {
  await writeFile(pathFrom(place, name), file.bytes).catch((error: unknown) => {
    throw new LedgerError('invalid', 'plan_not_saved', `The plan cannot be saved: ${messageOf(error)}`);
  });
}

/** The engine's closing lines, with our command in place of its own. */
function adviceAfterPlan({ engine, settings }: Job, out: string | undefined): string {
  const { calledAs = 'tfledger' } = settings;
  return out
    ? `Saved the plan to: ${out}\n\nTo perform exactly these actions, run the following command to apply:\n    ${calledAs} apply ${quote(out)}\n`
    : `Note: You didn't use the -out option to save this plan, so ${engine.product} can't\nguarantee to take exactly these actions if you run "${calledAs} apply" now.\n`;
}

/** `tfledger plan`. Resolves with the exit code. */
export async function planCommand(
  unlocated: UnlocatedSettings,
  words: readonly string[],
  runIdFile?: string,
): Promise<number> {
  const args = EngineArguments.forCommand('plan', words, unlocated.env);
  refuseOperands('plan', args.operands);
  const settings = await locate(unlocated, args);
  const [out, detailed] = [args.values('out').at(-1), args.isOn('detailed-exitcode')];
  const { exitCode } = await withJob(settings, { command: 'plan', args, mayBeQuick: true }, async (job) => {
    if (runIdFile !== undefined) await saveRunId(settings, runIdFile, job.recording.session.id);
    const result = await makePlan(job, args, { advice: adviceAfterPlan(job, out) });
    if (out && result.file) await savePlan(settings, out, result.file);
    announceRun(job, `Recorded as run ${job.recording.session.id}.`);
    if (!result.ok) return { outcome: 'failed', exitCode: result.exitCode };
    if (result.hasChanges) await tellOfProtection(job);
    return {
      outcome: out ? 'planned' : 'succeeded',
      exitCode: detailed && result.hasChanges ? HAS_CHANGES : 0,
    };
  });
  return exitCode;
}

async function planAndApply(job: Job, args: EngineArguments): Promise<JobOutcome> {
  const result = await makePlan(job, args.without(...APPLY_ONLY_FLAGS));
  if (!result.ok) return { outcome: 'failed', exitCode: result.exitCode };
  if (!(await mayApplyUnapproved(job, result.hasChanges))) return { outcome: 'succeeded', exitCode: 0 };
  const how: Approval = args.isOn('auto-approve')
    ? 'auto-approve'
    : result.hasChanges
      ? 'prompt'
      : 'no-changes';
  if (how === 'prompt' && !(await askForApproval(job, args))) return { outcome: 'cancelled', exitCode: 1 };
  return applyPlan(job, result, args, how);
}

/** `tfledger apply` and `tfledger destroy`. Resolves with the exit code. */
export async function applyCommand(
  unlocated: UnlocatedSettings,
  command: 'apply' | 'destroy',
  words: readonly string[],
  approved?: string,
): Promise<number> {
  const given = EngineArguments.forCommand(command, words, unlocated.env);
  const args = command === 'destroy' ? given.plus('-destroy') : given;
  const [planName] = args.operands;
  refuseOperands(command, args.operands.slice(command === 'apply' ? 1 : 0));
  if (command === 'destroy' && given.isOn('destroy'))
    throw badArguments('destroy does not take -destroy.', 'Leave it out, or use "tfledger apply -destroy".');
  const [planOnly] = args.only('out', 'detailed-exitcode', 'generate-config-out').words();
  if (planOnly) throw badArguments(`${command} does not take ${planOnly}.`, 'Use it with "tfledger plan".');
  if (approved !== undefined && planName !== undefined)
    throw badArguments('--approved plans again, and takes no saved plan.', 'Leave out one of them.');
  if (approved !== undefined) return applyApproved(await locate(unlocated, args), approved, args);
  if (args.isOn('json') && planName === undefined && !args.isOn('auto-approve')) {
    throw badArguments(
      'With -json there is nobody to ask for approval.',
      'Add -auto-approve, or apply a saved plan.',
    );
  }

  const savedPlan =
    planName === undefined ? undefined : await SavedPlan.read(pathFrom(unlocated.place, planName));
  const settings = await locate(unlocated, args, savedPlan);
  const request = { command, args, savedPlan, mayBeQuick: command === 'apply' && !savedPlan };
  const { exitCode } = await withJob(settings, request, async (job) => {
    const { id, commitWarning } = job.recording.session;
    announceRun(job, `Recording run ${id}.`);
    if (commitWarning) notify(settings, `Warning: ${commitWarning}`);
    return savedPlan
      ? applyPlan(job, await loadPlan(job, savedPlan, args), args, 'saved-plan')
      : planAndApply(job, args);
  });
  return exitCode;
}
