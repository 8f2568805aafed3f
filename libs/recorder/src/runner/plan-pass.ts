import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerError } from '#core';
import { readPlan, scanState, type Plan, type ReadableState } from '#terraform';
import { ContentMatcher } from '../tap/attribution/by-content.js';
import { managedObjects, type ManagedObject } from '../tap/attribution/known-objects.js';
import type { Interceptor } from '../tap/call.js';
import type { Interception } from '../tap/proxy/connection.js';
import type { RecorderOptions } from '../tap/recording/recorder.js';
import { ioTurn } from '../tap/waits.js';
import type { EngineArguments } from './engine/arguments.js';
import { BatchedOutput } from './engine/batched-output.js';
import type { EngineExit } from './engine/engine.js';
import { NO_STEP_OUTPUT } from './engine/find-engine.js';
import type { EngineDiagnostic } from './engine/messages.js';
import { PlanOutput } from './engine/plan-output.js';
import { PrintedDiagnostics } from './engine/printed-diagnostics.js';
import { readState, recordedChain, runEngine, type Job, type JobCommand } from './job.js';
import { SavedPlan } from './saved-plan.js';

/** The exit code under `-detailed-exitcode`. */
export const HAS_CHANGES = 2;
const MAX_STATE_DEPTH = 500;

export interface PlanOptions {
  /** Keeps the plan's text off the terminal. */
  readonly quiet?: boolean;
  /** What to do next, for a plan that this command does not apply. */
  readonly advice?: string;
}

/** What one run of the engine's `plan` gave. Nothing of it but its calls is recorded yet. */
export interface Pass extends EngineExit {
  readonly output: PlanOutput;
  readonly diagnostics: readonly EngineDiagnostic[];
  readonly file?: SavedPlan | undefined;
  readonly json?: string | undefined;
  readonly plan?: Plan | undefined;
}

export interface PassSetting extends PlanOptions, Pick<RecorderOptions, 'isRoutine'> {
  readonly terminal: Pick<BatchedOutput, 'out' | 'err' | 'prompt' | 'flush'>;
  /** They come before the recorder. */
  readonly interceptors: readonly Interceptor[];
  /** Runs while the plan is being shown. The providers that the engine configured live until it is done. */
  readonly onExit?: (file: SavedPlan | undefined, pass: Promise<Pass>) => Promise<void>;
}

const mayBeWhole = (code: number): boolean => code === 0 || code === HAS_CHANGES;

/** A wrapper may give any exit code, so the plan itself decides whether it failed. */
export function isWhole({ code, plan }: Pass): boolean {
  return mayBeWhole(code) && plan?.errored === false;
}

export function readableState(
  bytes: Buffer | undefined,
  previous?: ReadableState,
): ReadableState | undefined {
  const state = bytes && scanState(bytes, { maxDepth: MAX_STATE_DEPTH, previous });
  return state?.kind === 'readable' ? state : undefined;
}

export async function storedObjects(job: Job): Promise<ManagedObject[]> {
  const state = job.providers.length > 0 ? readableState(await readState(job)) : undefined;
  return state ? managedObjects(state) : [];
}

export async function showPlan(job: Job, file: SavedPlan, args: EngineArguments): Promise<string> {
  const { engine } = job;
  const lines: string[] = [];
  const variables = engine.name === 'tofu' && engine.isAtLeast(1, 8) ? args.variables() : [];
  const { code } = await runEngine(
    job,
    {
      args: ['show', '-json', ...args.only('no-color').words(), ...variables, file.copyFor(job)],
      env: NO_STEP_OUTPUT,
      onOutput: (line) => lines.push(line),
    },
    { interceptors: file.schemaTrimming },
  );
  const json = lines.find((line) => line.startsWith('{'));
  if (code === 0 && json !== undefined) return json;
  throw new LedgerError('invalid', 'bad_plan', `${engine.name} could not read the plan.`);
}

export async function runPass(job: Job, args: EngineArguments, setting: PassSetting): Promise<Pass> {
  const { settings, recording } = job;
  const { quiet = false, advice, terminal, isRoutine, onExit } = setting;
  const path = join(job.janitor.directory, 'plan');
  rmSync(path, { force: true });
  const stop = AbortSignal.any([settings.stop, recording.halted]);
  const output = new PlanOutput((text) => void (quiet || terminal.out(text)), advice ?? '');
  const printed = new PrintedDiagnostics();

  const savedPlan = async (): Promise<SavedPlan | undefined> =>
    stop.aborted ? undefined : SavedPlan.read(path).catch(() => undefined);
  const conclude = async (exit: EngineExit, file: SavedPlan | undefined): Promise<Pass> => {
    const json =
      file &&
      (await showPlan(job, file, args).catch((error: unknown) => {
        if (mayBeWhole(exit.code)) throw error;
        return undefined;
      }));
    const diagnostics = [...output.diagnostics, ...printed.diagnostics];
    return { ...exit, output, diagnostics, file, json, plan: json ? readPlan(json) : undefined };
  };
  const interception = await recordedChain(job, 'plan', recording.recorder({ defers: true, isRoutine }), [
    printed.intercept,
    ...setting.interceptors,
  ]);
  const command: JobCommand = {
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
    stop,
    onOutput: output.addLine,
    onPrompt: terminal.prompt,
    onError: (line) => {
      printed.addLine(line);
      terminal.err(`${line}\n`);
    },
  };

  let pass: Promise<Pass> | undefined;
  const afterwards: Interception<EngineExit>['afterwards'] =
    onExit &&
    (async (_instances, exit) => {
      const file = await savedPlan();
      const shown = (pass = conclude(exit, file));
      // `show` is started first, so that it works beside us.
      await Promise.allSettled([shown, ioTurn().then(() => onExit(file, shown))]);
    });
  const exit = await runEngine(job, command, { ...interception, afterwards }).finally(terminal.flush);
  return pass ?? conclude(exit, await savedPlan());
}

/** A plan in which the engine's reads all reach their providers. */
export async function wholePlan(job: Job, args: EngineArguments, options: PlanOptions): Promise<Pass> {
  const attribution = new ContentMatcher(await storedObjects(job));
  const terminal = new BatchedOutput(job.settings.terminal);
  return runPass(job, args, { ...options, terminal, interceptors: [attribution.intercept] });
}
