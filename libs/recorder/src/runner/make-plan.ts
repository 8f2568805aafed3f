import { partialRefreshInWords } from '#contract';
import type { PlanRecorded } from '#recording';
import { BUILT_IN_PROVIDER, proposesChanges, readPlan, type Plan } from '#terraform';
import { modeOf } from './approval.js';
import { readEachInput } from './directory/files.js';
import { asksForInit, NeedsInit } from './directory/init.js';
import { describeAttributes } from './drift/describe-attributes.js';
import type { EngineArguments } from './engine/arguments.js';
import type { PlanOutput } from './engine/plan-output.js';
import type { Job } from './job.js';
import { storedPlan } from './mirror/stored-plan.js';
import { HAS_CHANGES, isWhole, showPlan, wholePlan, type PlanOptions } from './plan-pass.js';
import { notePartialRefresh } from './quick/partial-refresh.js';
import { quickPlan } from './quick/quick-plan.js';
import { filesRead } from './review/files-read.js';
import type { SavedPlan } from './saved-plan.js';
import { notify } from './settings.js';

/** A plan that is in the ledger and has passed the extensions' checks. */
export interface ReadyPlan {
  readonly file: SavedPlan;
  readonly plan: Plan;
  /** Absent when another command made the plan. */
  readonly output?: PlanOutput;
  /** This command has just refreshed the objects for it. */
  readonly isFresh?: boolean;
}

export type PlanResult =
  | (ReadyPlan & { readonly ok: true; readonly hasChanges: boolean })
  /** The engine has said why. It saves a plan that failed part-way, which cannot be applied. */
  | { readonly ok: false; readonly exitCode: number; readonly file?: SavedPlan | undefined };

/** The addresses of a flag such as `-target`, and those in the files of OpenTofu's `-target-file`. */
async function addressesOf({ settings }: Job, args: EngineArguments, flag: string): Promise<string[]> {
  const lines = await readEachInput(settings.place, args.values(`${flag}-file`), (_name, text) =>
    text.split('\n'),
  );
  const listed = lines.map((line) => line.trim()).filter((line) => line !== '' && !line.startsWith('#'));
  return [...args.values(flag), ...listed];
}

type Scope = Omit<PlanRecorded, 'type' | 'at'>;

async function scopeOf(job: Job, args: EngineArguments): Promise<Scope> {
  const excludes = await addressesOf(job, args, 'exclude');
  return {
    mode: modeOf(args),
    refreshed: args.isOn('refresh', true),
    targets: await addressesOf(job, args, 'target'),
    excludes: excludes.length > 0 ? excludes : undefined,
  };
}

async function recordPlan(job: Job, file: SavedPlan, json: string, plan: Plan, scope: Scope): Promise<void> {
  const { recording } = job;
  recording.note(describeAttributes(job, file, plan));
  const stored = storedPlan(job, file, json);
  await Promise.all([
    recording.upload('plan-json', Buffer.from(stored.json)),
    stored.file && recording.upload('plan-file', stored.file),
  ]);
  const files = await filesRead(job, plan, file.contents);
  await recording.save({ type: 'PlanRecorded', ...scope, planFileSha256: file.sha256, files });
}

async function checkPlan({ settings, providers }: Job, plan: Plan): Promise<void> {
  const seen = new Set([BUILT_IN_PROVIDER, ...providers.map(({ source }) => source)]);
  const unseen = new Set(plan.changes.map(({ provider }) => provider).filter((source) => !seen.has(source)));
  if (settings.tapped && unseen.size > 0) {
    notify(
      settings,
      `The calls to ${[...unseen].join(' and ')} are not recorded: the engine does not use an installed package.`,
    );
  }
  for (const extension of settings.extensions ?? []) await extension.checkPlan?.(plan, providers);
}

/** Runs the engine's plan, records it and checks it. */
export async function makePlan(
  job: Job,
  args: EngineArguments,
  options: PlanOptions = {},
): Promise<PlanResult> {
  const { settings, recording } = job;
  const asked = await scopeOf(job, args);
  const pass = job.quick
    ? await quickPlan(job, job.quick, args, options)
    : await wholePlan(job, args, options);
  const { code, output, diagnostics, file, json, plan } = pass;
  for (const diagnostic of diagnostics) recording.diagnose(diagnostic);
  recording.halted.throwIfAborted();
  await job.mirrored?.catchUpWith(file?.contents);
  const partial = plan && (await notePartialRefresh(job, args, plan, pass));
  const scope = { ...asked, refreshed: asked.refreshed && !partial, partial };
  if (file && json && plan) await recordPlan(job, file, json, plan, scope);
  else recording.note({ type: 'PlanRecorded', ...scope, refreshed: asked.refreshed && !job.quick });

  if (file && plan && isWhole(pass)) {
    if (partial) notify(settings, partialRefreshInWords(partial));
    await checkPlan(job, plan);
    const hasChanges = code === HAS_CHANGES || proposesChanges(plan, scope.mode === 'refresh-only');
    // A quick plan has read all that the apply reads back, and a minimal refresh has not.
    const isFresh = asked.refreshed && partial?.by !== 'minimal-refresh';
    return { ok: true, file, plan, hasChanges, output, isFresh };
  }
  if (!file && diagnostics.some(asksForInit))
    throw new NeedsInit('The directory is not initialised for this configuration.');
  // A crash also exits with 2, which would read as "there are changes".
  return { ok: false, exitCode: code > HAS_CHANGES ? code : 1, file };
}

/** Reads a plan that an earlier job made, and records it unless that job did. */
export async function loadPlan(job: Job, file: SavedPlan, args: EngineArguments): Promise<ReadyPlan> {
  const json = await showPlan(job, file, args);
  const scope = file.contents?.scope ?? { mode: 'normal', targets: [] };
  const plan = readPlan(json);
  if (!job.recording.session.continued)
    await recordPlan(job, file, json, plan, { ...scope, refreshed: false });
  await checkPlan(job, plan);
  return { file, plan };
}
