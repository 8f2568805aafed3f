import type { LedgerClient } from '#client';
import type { Clock } from '#core';
import type { Environment, TokenSource } from '#local';
import type { PlanApproved, RunPhase } from '#recording';
import type { Backend, Plan } from '#terraform';
import type { Interceptor } from '../tap/call.js';
import type { Provider } from '../tap/providers/provider.js';
import type { Recorder } from '../tap/recording/recorder.js';
import type { Place } from './engine/engine-command.js';
import type { CloudSettings } from './workspaces/host.js';

/** One state in a ledger. */
export interface LedgerAddress {
  readonly url: string;
  /** The user's own token, which starts the run and serves `init`. */
  readonly tokens: TokenSource;
  /** Acts as the user, not as a run. */
  readonly client: LedgerClient;
  readonly state: string;
  /** The server was started for this command, and ends with it. */
  readonly temporary?: boolean;
}

export interface Terminal {
  /** Standard output and standard error. The text is written as it is. */
  out(text: string): void;
  err(text: string): void;
  /** Undefined when the input ends before the line does, or the signal aborts. `hidden` turns the echo off. */
  ask(
    question: string,
    signal: AbortSignal,
    options?: { readonly hidden: boolean },
  ): Promise<string | undefined>;
}

/** Adds behaviour to a run, such as the rules of tfledger.yaml. A check refuses the run by throwing a LedgerError. */
export interface RunExtension {
  /** Before the engine starts. There are no providers without the tap. */
  checkProviders?(providers: readonly Provider[]): void;
  /** After a plan has been made or loaded, and before anything is changed. */
  checkPlan?(plan: Plan, providers: readonly Provider[]): void | Promise<void>;
  /** After the approval. False cancels the apply. */
  beforeApply?(how: PlanApproved['how']): Promise<boolean>;
  /** For one engine command. They come after attribution and the recorder, and the first is the outermost. */
  interceptors?(
    phase: RunPhase,
    recorder: Recorder,
  ): readonly Interceptor[] | Promise<readonly Interceptor[]>;
}

/** A state that another backend holds. */
export interface MirrorSettings {
  readonly location: string;
  /** It may hold credentials. */
  readonly backend: Backend;
  readonly workspace: string;
  /** False when only a saved plan knows the backend. */
  readonly isOfDirectory: boolean;
}

/** What is known before the state is. */
export interface UnlocatedSettings extends Omit<RunSettings, 'ledger' | 'mirror' | 'cloud'> {
  readonly ledger: Omit<LedgerAddress, 'state'>;
  /** As the user gave it. */
  readonly name?: string | undefined;
}

export interface RunSettings {
  readonly ledger: LedgerAddress;
  /** Absent for a state that this ledger hosts. */
  readonly mirror?: MirrorSettings | undefined;
  /** Set when the engine reaches a hosted state as a workspace. */
  readonly cloud?: CloudSettings | undefined;
  /** The root module's directory, as an absolute path. */
  readonly directory: string;
  /** How the user reached that directory. */
  readonly place: Place;
  readonly env: Environment;
  /** What the user types before `apply`, if that is not `tfledger`. */
  readonly calledAs?: string | undefined;
  readonly tapped: boolean;
  /** False with `--no-read-back`. */
  readonly readsBack?: boolean | undefined;
  /** `--quick` or `--no-quick`, and `--max-age`. Without them tfledger.yaml decides. */
  readonly quick?: boolean | undefined;
  readonly maxAgeMs?: number | undefined;
  /** `--yes`: answers tfledger's own questions. */
  readonly yes?: boolean | undefined;
  /** The run whose approved plan an apply must equal, or `any`. */
  readonly approved?: string | undefined;
  /** An admin's reason to apply past the state's protections. */
  readonly override?: string | undefined;
  readonly terminal: Terminal;
  /** Aborts when the user asks to stop. */
  readonly stop: AbortSignal;
  readonly clock: Clock;
  readonly extensions?: readonly RunExtension[];
}

/** Tells the user something in our own voice, apart from the engine's output. */
export function notify({ terminal }: Pick<RunSettings, 'terminal'>, text: string): void {
  terminal.err(`tfledger: ${text}\n`);
}

/** For text that comes from outside, which must not drive the terminal. */
export function printable(line: string): string {
  return line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '?');
}

export function notifyOfOutside(settings: Pick<RunSettings, 'terminal'>, line: string): void {
  notify(settings, printable(line));
}
