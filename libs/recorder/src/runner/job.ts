import type { Environment } from '#local';
import type { RunCommand, RunPhase } from '#recording';
import type { Interceptor } from '../tap/call.js';
import type { Janitor } from '../tap/janitor.js';
import type { Provider } from '../tap/providers/provider.js';
import type { Interception } from '../tap/proxy/connection.js';
import type { Tap } from '../tap/proxy/tap.js';
import type { Recorder } from '../tap/recording/recorder.js';
import { ledgerEnvironment } from './directory/ledger-environment.js';
import { ownReattachments } from './directory/open-tap.js';
import { withoutCliArguments } from './engine/arguments.js';
import type { EngineCommand } from './engine/engine-command.js';
import type { Engine, EngineExit } from './engine/engine.js';
import type { MirroredState } from './mirror/mirrored-state.js';
import type { QuickRequest } from './quick/request.js';
import type { Recording } from './recording.js';
import type { RunSettings } from './settings.js';
import type { TypedAnswers } from './typed-answers.js';

/** Stands for one that was not pulled, which must not pass for empty. */
const ENCRYPTED_STATE = Buffer.from('{"encrypted_data":""}');

/** A started run in a prepared directory: what `makePlan` and `applyPlan` work with. */
export interface Job {
  /** As the user named it: `apply -destroy` is an apply here. */
  readonly command: RunCommand;
  readonly settings: RunSettings;
  readonly engine: Engine;
  readonly janitor: Janitor;
  readonly recording: Recording;
  /** Absent under `--no-tap`. */
  readonly tap: Tap | undefined;
  readonly providers: readonly Provider[];
  /** Set when a plan must use a data directory other than the user's. An apply takes its backend from the plan. */
  readonly dataDirectory: string | undefined;
  readonly typed: TypedAnswers | undefined;
  /** Set when its plan is to be a quick one. */
  readonly quick: QuickRequest | undefined;
  /** Absent for a state that the ledger hosts. */
  readonly mirrored: MirroredState | undefined;
}

export interface JobCommand
  extends Pick<EngineCommand, 'args' | 'onOutput'>, Partial<Pick<EngineCommand, 'env' | 'stop' | 'onError'>> {
  /** Lets the engine ask for values, and shows the end of each question. */
  readonly onPrompt?: (prompt: string) => void;
}

/** The state as the engine is about to get it. */
export async function readState({ mirrored, recording }: Job): Promise<Buffer | undefined> {
  if (!mirrored) return recording.readState();
  return mirrored.isCopied ? mirrored.bytes : ENCRYPTED_STATE;
}

/** Runs the engine on its own backend or with the run's token on ours, with its providers behind the tap. */
export function runEngine(
  job: Job,
  command: JobCommand,
  interception: Interception<EngineExit> = { interceptors: [] },
): Promise<EngineExit> {
  const { settings, engine, janitor, recording, tap, typed } = job;
  const { onOutput, onPrompt } = command;
  const run = (tapEnv: Environment): Promise<EngineExit> =>
    engine.run({
      place: settings.place,
      janitor,
      stop: settings.stop,
      onError: (line) => settings.terminal.err(`${line}\n`),
      ...command,
      onOutput: (line) => {
        typed?.addLine(line);
        onOutput(line);
      },
      questions: onPrompt && { show: onPrompt, answer: typed?.answer },
      env: {
        ...withoutCliArguments(settings.env),
        ...job.mirrored?.backend.typedVariables,
        ...typed?.env,
        ...(!job.mirrored && ledgerEnvironment(job, recording.session.token)),
        ...tapEnv,
        ...command.env,
      },
    });
  if (!tap || job.providers.length === 0) return run({});
  return tap.during(interception, (reattach) =>
    run({ TF_REATTACH_PROVIDERS: JSON.stringify({ ...ownReattachments(settings.env), ...reattach }) }),
  );
}

/** The chain of one phase: the given interceptors, the recorder, and then those of the extensions. */
export async function recordedChain(
  job: Job,
  phase: RunPhase,
  recorder: Recorder,
  first: readonly Interceptor[],
): Promise<Interception> {
  const interceptors = [...first, recorder.intercept];
  for (const extension of job.settings.extensions ?? []) {
    interceptors.push(...((await extension.interceptors?.(phase, recorder)) ?? []));
  }
  return { interceptors, opaque: recorder.opaque };
}
