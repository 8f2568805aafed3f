import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerError } from '#core';
import type { PlanRecorded } from '#recording';
import {
  BUILT_IN_PROVIDER,
  parseAddress,
  proposesChanges,
  readEntry,
  readPlan,
  scanState,
  type Plan,
} from '#terraform';
import { ContentMatcher } from '../tap/attribution/by-content.js';
import type { KnownObject } from '../tap/attribution/known-objects.js';
import { modeOf } from './approval.js';
import { readEachInput } from './directory/files.js';
import { asksForInit, NeedsInit } from './directory/init.js';
import { describeAttributes } from './drift/describe-attributes.js';
import type { EngineArguments } from './engine/arguments.js';
import { BatchedOutput } from './engine/batched-output.js';
import { NO_STEP_OUTPUT } from './engine/find-engine.js';
import { PlanOutput } from './engine/plan-output.js';
import { PrintedDiagnostics } from './engine/printed-diagnostics.js';
import { readState, recordedChain, runEngine, type Job } from './job.js';
import { storedPlan } from './mirror/stored-plan.js';
import { filesRead } from './review/files-read.js';
import { SavedPlan } from './saved-plan.js';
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

export interface PlanOptions {
  /** Keeps the plan's text off the terminal. */
  readonly quiet?: boolean;
  /** What to do next, for a plan that this command does not apply. */
  readonly advice?: string;
}

export type PlanResult =
  | (ReadyPlan & { readonly ok: true; readonly hasChanges: boolean })
  /** The engine has said why. It saves a plan that failed part-way, which cannot be applied. */
  | { readonly ok: false; readonly exitCode: number; readonly file?: SavedPlan | undefined };

/** The exit code under `-detailed-exitcode`. */
export const HAS_CHANGES = 2;
const MAX_STATE_DEPTH = 500;

async function storedObjects(job: Job): Promise<KnownObject[]> {
  const bytes = job.providers.length > 0 ? await readState(job) : undefined;
  const state = bytes && scanState(bytes, { maxDepth: MAX_STATE_DEPTH });
  if (state?.kind !== 'readable') return [];
  return state.entries.flatMap((entry) => {
    const { mode, type } = parseAddress(entry.address);
    const { address, deposed } = entry;
    return mode === 'managed'
      ? [{ address, deposed, type, attributes: readEntry(state, entry).attributes }]
      : [];
  });
}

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

async function showPlan(job: Job, file: SavedPlan, args: EngineArguments): Promise<string> {
  const { engine } = job;
  const lines: string[] = [];
  const variables = engine.name === 'tofu' && engine.isAtLeast(1, 8) ? args.variables() : [];
  const { code } = await runEngine(
    job,
    {
      args: ['show', '-json', ...args.only('no-color').words(), ...variables, await file.copyFor(job)],
      env: NO_STEP_OUTPUT,
      onOutput: (line) => lines.push(line),
    },
    { interceptors: file.schemaTrimming },
  );
  const json = lines.find((line) => line.startsWith('{'));
  if (code === 0 && json !== undefined) return json;
  throw new LedgerError('invalid', 'bad_plan', `${engine.name} could not read the plan.`);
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
  { quiet = false, advice }: PlanOptions = {},
): Promise<PlanResult> {
  const { settings, recording } = job;
  const path = join(job.janitor.directory, 'plan');
  rmSync(path, { force: true });
  const scope = await scopeOf(job, args);
  const terminal = new BatchedOutput(settings.terminal);
  const output = new PlanOutput((text) => void (quiet || terminal.out(text)), advice ?? '');
  const printed = new PrintedDiagnostics();
  const attribution = new ContentMatcher(await storedObjects(job));
  const { code } = await runEngine(
    job,
    {
      args: [
        'plan',
        ...(quiet ? ['-input=false'] : []),
        '-detailed-exitcode',
        `-out=${path}`,
        ...args.without('out', 'detailed-exitcode').words(),
      ],
      env: {
        // The engine then gives no advice of its own.
        ...(advice === undefined && { TF_IN_AUTOMATION: '1' }),
        ...(job.dataDirectory && { TF_DATA_DIR: job.dataDirectory }),
      },
      stop: AbortSignal.any([settings.stop, recording.halted]),
      onOutput: output.addLine,
      onPrompt: terminal.prompt,
      onError: (line) => {
        printed.addLine(line);
        terminal.err(`${line}\n`);
      },
    },
    await recordedChain(job, 'plan', recording.recorder({ defers: true }), [
      printed.intercept,
      attribution.intercept,
    ]),
  ).finally(terminal.flush);

  const diagnostics = [...output.diagnostics, ...printed.diagnostics];
  for (const diagnostic of diagnostics) recording.diagnose(diagnostic);
  recording.halted.throwIfAborted();
  const file =
    existsSync(path) && !settings.stop.aborted
      ? await SavedPlan.read(path).catch(() => undefined)
      : undefined;
  const mayBeWhole = code === 0 || code === HAS_CHANGES;
  const json =
    file &&
    (await showPlan(job, file, args).catch((error: unknown) => {
      if (mayBeWhole) throw error;
      return undefined;
    }));
  const plan = json ? readPlan(json) : undefined;
  await job.mirrored?.catchUpWith(file?.contents);
  if (file && json && plan) await recordPlan(job, file, json, plan, scope);
  else recording.note({ type: 'PlanRecorded', ...scope });

  // A wrapper may give any exit code, so the plan itself decides whether it failed.
  if (file && plan && mayBeWhole && !plan.errored) {
    await checkPlan(job, plan);
    const hasChanges = code === HAS_CHANGES || proposesChanges(plan, scope.mode === 'refresh-only');
    return { ok: true, file, plan, hasChanges, output, isFresh: scope.refreshed };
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
