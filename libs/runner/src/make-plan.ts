import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Diagnostic, PlanRecorded } from '#api';
import { LedgerError } from '#core';
import { ContentMatcher } from '#tap';
import type { KnownObject } from '#tap';
import { BUILT_IN_PROVIDER, parseAddress, readEntry, readPlan, scanState } from '#terraform';
import type { Plan } from '#terraform';
import type { EngineArguments } from './engine/arguments.js';
import { readMessage } from './engine/messages.js';
import { PrintedDiagnostics } from './engine/printed-diagnostics.js';
import { recordedChain, runEngine } from './job.js';
import type { Job } from './job.js';
import { SavedPlan } from './saved-plan.js';
import { notify } from './settings.js';
import { readEach, repeatableVariables } from './workspace/files.js';
import { NeedsInit, asksForInit } from './workspace/init.js';

/** A plan that is in the ledger and has passed the extensions' checks. */
export interface ReadyPlan {
  readonly file: SavedPlan;
  readonly plan: Plan;
}

export type PlanResult =
  | (ReadyPlan & { readonly ok: true; readonly hasChanges: boolean })
  /** The engine has said why. It saves a plan that failed part-way, which cannot be applied. */
  | { readonly ok: false; readonly exitCode: number; readonly file?: SavedPlan | undefined };

/** The exit code under `-detailed-exitcode`. */
export const HAS_CHANGES = 2;
const MAX_STATE_DEPTH = 500;

async function storedObjects({ recording, providers }: Job): Promise<KnownObject[]> {
  const bytes = providers.length > 0 ? await recording.readState() : undefined;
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
function addressesOf({ settings }: Job, args: EngineArguments, flag: string): string[] {
  const files = args.values(`${flag}-file`).map((name) => resolve(settings.directory, name));
  const listed = readEach(files, (_name, text) => text.split('\n'))
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  return [...args.values(flag), ...listed];
}

function scopeOf(job: Job, args: EngineArguments): Omit<PlanRecorded, 'type' | 'at'> {
  const excludes = addressesOf(job, args, 'exclude');
  return {
    mode: args.isOn('destroy') ? 'destroy' : args.isOn('refresh-only') ? 'refresh-only' : 'normal',
    refreshed: args.isOn('refresh', true),
    targets: addressesOf(job, args, 'target'),
    excludes: excludes.length > 0 ? excludes : undefined,
  };
}

async function showPlan(job: Job, file: SavedPlan, args: EngineArguments): Promise<string> {
  const lines: string[] = [];
  const variables =
    job.engine.name === 'tofu' && job.engine.isAtLeast(1, 8)
      ? repeatableVariables(job.settings.directory, args)
      : [];
  const { code } = await runEngine(
    job,
    {
      args: ['show', '-json', ...variables, file.path],
      onOutput: (line) => lines.push(line),
    },
    { interceptors: file.schemaTrimming },
  );
  if (code === 0) return lines.find((line) => line.startsWith('{')) ?? '';
  throw new LedgerError('invalid', 'bad_plan', `${job.engine.name} could not read the plan.`);
}

async function recordPlan(
  job: Job,
  file: SavedPlan,
  json: string,
  scope: ReturnType<typeof scopeOf>,
): Promise<void> {
  const { recording } = job;
  await Promise.all([
    recording.upload('plan-json', Buffer.from(json)),
    recording.upload('plan-file', file.bytes),
  ]);
  await recording.save({ type: 'PlanRecorded', ...scope, planFileSha256: file.sha256 });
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

/** Runs the engine's plan, records it and checks it. `quiet` keeps the plan's text off the terminal. */
export async function makePlan(job: Job, args: EngineArguments, { quiet = false } = {}): Promise<PlanResult> {
  const { settings, recording } = job;
  const path = join(job.janitor.directory, 'plan');
  rmSync(path, { force: true });
  const scope = scopeOf(job, args);
  const printed = new PrintedDiagnostics();
  const streamed: Diagnostic[] = [];
  const onOutput = (line: string): void => {
    const diagnostic = readMessage(line)?.diagnostic;
    if (diagnostic) streamed.push(diagnostic);
    if (!quiet) settings.terminal.out(`${line}\n`);
  };
  const attribution = new ContentMatcher(await storedObjects(job));
  const { code } = await runEngine(
    job,
    {
      args: [
        'plan',
        ...(quiet ? ['-input=false'] : []),
        ...args.without('out', 'detailed-exitcode').words(),
        '-detailed-exitcode',
        `-out=${path}`,
      ],
      // Drops the engine's advice to apply our temporary file.
      env: { TF_IN_AUTOMATION: '1', ...(job.dataDirectory && { TF_DATA_DIR: job.dataDirectory }) },
      stop: AbortSignal.any([settings.stop, recording.halted]),
      interactive: true,
      onOutput: quiet || args.isOn('json') ? onOutput : undefined,
      onError: (line) => {
        printed.addLine(line);
        settings.terminal.err(`${line}\n`);
      },
    },
    await recordedChain(job, 'plan', recording.recorder(), [attribution.intercept]),
  );

  const diagnostics = [...streamed, ...printed.diagnostics];
  for (const diagnostic of diagnostics) recording.diagnose(diagnostic);
  recording.halted.throwIfAborted();
  const file =
    existsSync(path) && !settings.stop.aborted
      ? await SavedPlan.read(path).catch(() => undefined)
      : undefined;
  if (file && (code === 0 || code === HAS_CHANGES)) {
    const json = await showPlan(job, file, args);
    await recordPlan(job, file, json, scope);
    const plan = readPlan(json);
    await checkPlan(job, plan);
    return { ok: true, file, plan, hasChanges: code === HAS_CHANGES };
  }

  const json = file && (await showPlan(job, file, args).catch(() => undefined));
  if (file && json) await recordPlan(job, file, json, scope);
  else recording.note({ type: 'PlanRecorded', ...scope });
  if (!file && diagnostics.some(asksForInit))
    throw new NeedsInit('The directory is not initialised for this configuration.');
  // A crash also exits with 2, which would read as "there are changes".
  return { ok: false, exitCode: code > HAS_CHANGES ? code : 1, file };
}

/** Reads a plan that an earlier job made, and records it unless that job did. */
export async function loadPlan(job: Job, file: SavedPlan, args: EngineArguments): Promise<ReadyPlan> {
  const json = await showPlan(job, file, args);
  const scope = file.contents?.scope ?? { mode: 'normal', targets: [] };
  if (!job.recording.session.continued) await recordPlan(job, file, json, { ...scope, refreshed: false });
  const plan = readPlan(json);
  await checkPlan(job, plan);
  return { file, plan };
}
