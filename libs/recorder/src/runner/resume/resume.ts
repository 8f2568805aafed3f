import type { LedgerClient } from '#client';
import { jsonEqual, LedgerError } from '#core';
import {
  keepsKnownValues,
  plannedAfter,
  unapprovedChanges,
  type Remainder,
  type UnapprovedChange,
} from '#recording';
import type { OutputChange } from '#terraform';
import { announceRun } from '../announce-run.js';
import { applyPlan } from '../apply-plan.js';
import { withPlanVariables } from '../directory/plan-variables.js';
import { EngineArguments } from '../engine/arguments.js';
import { makePlan } from '../make-plan.js';
import type { RecordedApply } from '../recorded-apply.js';
import { NotTheApprovedPlan } from '../review/clearance.js';
import { notify, type RunSettings } from '../settings.js';
import { withJob, type JobRequest } from '../with-job.js';

export interface Resumption {
  /** The run to finish. */
  readonly apply: RecordedApply;
  readonly remainder: Remainder;
  /** The run that a person approved: the same one, unless that resumed another. */
  readonly original: RecordedApply;
  readonly args: EngineArguments;
  /** Keeps the plan's text off the terminal. */
  readonly quiet: boolean;
}

export interface ResumeOutcome {
  /** The new run. Absent when no change was left. */
  readonly run?: string;
  readonly exitCode: number;
  /** If there are any, nothing was applied. */
  readonly unapproved: readonly UnapprovedChange[];
  readonly staleOutputs: readonly string[];
}

const PASSED_ON = [
  'var',
  'var-file',
  'refresh',
  'lock',
  'lock-timeout',
  'parallelism',
  'no-color',
  'input',
  'compact-warnings',
  'consolidate-warnings',
  'consolidate-errors',
  'concise',
  'show-sensitive',
  'deprecation',
];

/** The engine's arguments that a resume takes. The rest would change what is applied. */
export function resumeArguments(
  { env }: Pick<RunSettings, 'env'>,
  words: readonly string[],
): EngineArguments {
  const given = EngineArguments.parse(words).without(...PASSED_ON, 'chdir', 'auto-approve');
  if (given.operands.length + given.words().length === 0)
    return EngineArguments.forCommand('apply', words, env).only(...PASSED_ON);
  throw new LedgerError('invalid', 'bad_arguments', 'The run decides what a resume applies.', {
    remedy: `Give only the run, -chdir and these: ${PASSED_ON.map((name) => `-${name}`).join(', ')}.`,
  });
}

function requestFor({ apply, args }: Resumption, scope: readonly string[]): JobRequest {
  const resumes = apply.run.id;
  return apply.run.plan?.mode === 'destroy'
    ? { command: 'destroy', args: args.plus('-destroy', ...scope), resumes }
    : { command: 'apply', args: args.plus(...scope), resumes };
}

async function finishChanges(
  settings: RunSettings,
  resumption: Resumption,
): Promise<Omit<ResumeOutcome, 'staleOutputs'>> {
  const { apply, remainder, quiet } = resumption;
  const request = requestFor(resumption, remainder.flags);
  let unapproved: readonly UnapprovedChange[] = [];
  const { runId, exitCode } = await withJob(settings, request, async (job) => {
    announceRun(job, `Recording run ${job.recording.session.id}, which resumes ${apply.run.id}.`);
    const args = await withPlanVariables(job, apply.plan, request.args);
    const result = await makePlan(job, args, { quiet });
    if (!result.ok) return { outcome: 'failed', exitCode: result.exitCode };
    unapproved = unapprovedChanges(
      remainder,
      apply,
      { plan: result.plan, file: result.file.contents },
      ({ provider, type }) =>
        job.providers.find(({ source }) => source === provider)?.schema.find('resource', type)?.type,
    );
    for (const { address, action } of unapproved)
      job.recording.diagnose({
        severity: 'error',
        summary: `This ${action} was not approved in the resumed run.`,
        address,
      });
    return unapproved.length > 0
      ? { outcome: 'cancelled', exitCode: 1 }
      : applyPlan(job, result, args, 'resumed');
  }).catch((error: unknown) => {
    // On a protected state the server compares more.
    if (!(error instanceof NotTheApprovedPlan)) throw error;
    unapproved = error.clearance.differences;
    return { runId: error.run, exitCode: 1 };
  });
  return { run: runId, exitCode, unapproved };
}

const isChanged = ({ action }: { action: string }): boolean => action !== 'no-op';

/** The approved outputs that the state may not have. One that was unknown and has kept its value is among them. */
async function unwrittenOutputs(client: LedgerClient, { run, plan }: RecordedApply): Promise<OutputChange[]> {
  const approved = plan.outputs.filter(isChanged);
  if (approved.length === 0) return [];
  const { version } = await client.states.get(run.state);
  const outputs = version ? await client.resources.outputs(run.state, { reveal: true }).all() : [];
  const stored = new Map(outputs.map(({ name, value }) => [name, value]));
  return approved.filter((change) => {
    const value = stored.get(change.name) ?? null;
    return jsonEqual(value, change.before) || !keepsKnownValues(plannedAfter(change), { value, unknown: [] });
  });
}

/**
 * A narrowed apply skips the outputs that also use other resources. This plans in the original's scope,
 * without a refresh, and applies that if it changes nothing but approved outputs. Resolves with those left.
 */
async function finishOutputs(
  settings: RunSettings,
  resumption: Resumption,
  unwritten: string[],
): Promise<string[]> {
  const { run, plan } = resumption.original;
  const request = requestFor(resumption, [
    '-refresh=false',
    ...(run.plan?.targets ?? []).map((address) => `-target=${address}`),
    ...(run.plan?.excludes ?? []).map((address) => `-exclude=${address}`),
  ]);
  const isApproved = (change: OutputChange): boolean =>
    plan.outputs.some(
      (old) =>
        old.name === change.name &&
        isChanged(old) &&
        keepsKnownValues(plannedAfter(old), plannedAfter(change)),
    );
  let stale = unwritten;
  await withJob(settings, request, async (job) => {
    notify(settings, `Bringing the outputs up to date, in run ${job.recording.session.id}.`);
    const args = await withPlanVariables(job, resumption.apply.plan, request.args);
    const result = await makePlan(job, args, { quiet: true });
    if (!result.ok) return { outcome: 'failed', exitCode: result.exitCode };
    const changed = result.plan.outputs.filter(isChanged);
    stale = changed.map(({ name }) => name);
    if (changed.length === 0) return { outcome: 'succeeded', exitCode: 0 };
    const doesMore = result.plan.changes.some(
      (change) => change.mode === 'managed' && (isChanged(change) || change.movedFrom || change.importing),
    );
    if (doesMore || !changed.every(isApproved)) return { outcome: 'cancelled', exitCode: 1 };
    const outcome = await applyPlan(job, result, args, 'resumed');
    if (outcome.exitCode === 0) stale = [];
    return outcome;
  }).catch((error: unknown) => {
    if (!(error instanceof NotTheApprovedPlan)) throw error;
  });
  return stale;
}

/** Applies what is left of a run, unless the new plan holds anything that was not approved. */
export async function resume(
  settings: RunSettings,
  client: LedgerClient,
  resumption: Resumption,
): Promise<ResumeOutcome> {
  // A plan without targets would cover everything.
  const result =
    resumption.remainder.changes.length > 0
      ? await finishChanges(settings, resumption)
      : { exitCode: 0, unapproved: [] };
  const unwritten = (await unwrittenOutputs(client, resumption.original)).map(({ name }) => name);
  const canFinish = result.exitCode === 0 && unwritten.length > 0;
  return {
    ...result,
    staleOutputs: canFinish ? await finishOutputs(settings, resumption, unwritten) : unwritten,
  };
}
