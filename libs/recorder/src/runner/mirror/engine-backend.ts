import { mkdtempSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerError } from '#core';
import type { Environment } from '#local';
import { DEFAULT_WORKSPACE, scanState, type Backend } from '#terraform';
import type { Janitor } from '../../tap/janitor.js';
import { asksForInit, NeedsInit } from '../directory/init.js';
import type { WorkingDirectory } from '../directory/working-directory.js';
import type { EngineArguments } from '../engine/arguments.js';
import type { Place } from '../engine/engine-command.js';
import type { Engine } from '../engine/engine.js';
import { NO_STEP_OUTPUT } from '../engine/find-engine.js';
import type { MirrorSettings, RunSettings } from '../settings.js';
import { TypedAnswers } from '../typed-answers.js';
import { standingLockIn, type StandingLock } from './standing-lock.js';

/** These commands go on after an interrupt, since they save what it leaves. */
const COMMAND_TIMEOUT_MS = 30 * 60_000;
const MAX_ERROR_LINES = 1000;
/** An empty state is small, and a large one need not be scanned to tell. */
const MAX_EMPTY_BYTES = 1024;

const MISSING_VARIABLE = /Failed to request input from user for variable\s+var\.([\w-]+)/;

/** Removing this takes the lock, and changes nothing. */
const NO_OBJECT = 'tfledger_probe.none';

export interface BackendAccess {
  readonly settings: RunSettings;
  readonly workingDirectory: WorkingDirectory;
  readonly mirror: MirrorSettings;
  readonly engine: Engine;
  readonly janitor: Janitor;
  readonly args: EngineArguments;
}

interface Answer {
  readonly code: number;
  readonly lines: string[];
  readonly errors: string;
}

/** Where a backend has no state, the engine may print one that it has made up, which has no lineage. */
function stateIn(lines: readonly string[]): Buffer | undefined {
  const [first, last] = [
    lines.findIndex((line) => line.startsWith('{')),
    lines.findLastIndex((line) => /^[{}]/.test(line)),
  ];
  if (first === -1) return undefined;
  const bytes = Buffer.from(`${lines.slice(first, last + 1).join('\n')}\n`);
  const small = bytes.length <= MAX_EMPTY_BYTES ? scanState(bytes, { maxDepth: MAX_EMPTY_BYTES }) : undefined;
  return small?.kind === 'readable' && !small.lineage && small.entries.length + small.outputs.length === 0
    ? undefined
    : bytes;
}

/** A directory that is initialised for a saved plan's backend, and for nothing else. */
function directoryFor(janitor: Janitor, { type, config }: Backend): string {
  const directory = mkdtempSync(join(janitor.directory, 'backend-'));
  const set = Object.fromEntries(Object.entries(config).filter(([, value]) => value !== null));
  writeFileSync(join(directory, 'main.tf.json'), JSON.stringify({ terraform: { backend: { [type]: set } } }));
  mkdirSync(join(directory, '.terraform'));
  const initialised = { version: 3, backend: { type, config, hash: 0 } };
  writeFileSync(join(directory, '.terraform', 'terraform.tfstate'), JSON.stringify(initialised));
  return directory;
}

/** Another backend, reached through the engine: so with the engine's own credentials, locks and checks. */
export class EngineBackend {
  private readonly place: Place;
  private readonly env: Environment;
  private readonly variables: readonly string[];
  private readonly typed: TypedAnswers | undefined;

  constructor(private readonly access: BackendAccess) {
    const { settings, mirror, engine, janitor, args } = access;
    const unset = Object.keys(settings.env).filter((name) => /^TF_CLI_ARGS(_|$)/.test(name));
    this.place = settings.place;
    this.env = {
      ...settings.env,
      ...Object.fromEntries(unset.map((name) => [name, undefined])),
      ...NO_STEP_OUTPUT,
      TF_WORKSPACE: mirror.workspace,
      CHECKPOINT_DISABLE: '1',
    };
    // OpenTofu evaluates variables in backends and encryption.
    this.variables =
      engine.name === 'tofu' && engine.isAtLeast(1, 8) && mirror.isOfDirectory ? args.variables() : [];
    this.typed =
      engine.name === 'tofu' && args.isOn('input', !/^(0|f|false)$/i.test(settings.env.TF_INPUT ?? ''))
        ? TypedAnswers.ofBackend(access)
        : undefined;
    if (mirror.isOfDirectory) return;
    const path = /^file:\/\/(.*)/.exec(mirror.location)?.[1];
    const backend = path ? { type: 'local', config: { path, workspace_dir: null } } : mirror.backend;
    this.place = { cwd: directoryFor(janitor, backend) };
    this.env = { ...this.env, TF_DATA_DIR: undefined, ...(path && { TF_WORKSPACE: DEFAULT_WORKSPACE }) };
  }

  /** The variables that OpenTofu has asked for, which the user must not have to type twice. */
  get typedVariables(): Environment {
    return this.typed?.env ?? {};
  }

  /** Undefined when the backend holds no state. */
  async pull(stop?: AbortSignal): Promise<Buffer | undefined> {
    const answer = await this.run(['state', 'pull'], [], stop);
    if (answer.code === 0) return stateIn(answer.lines);
    throw this.failure(answer, 'backend_unreadable', 'could not read');
  }

  /** Over a state that holds anything, the engine refuses a file whose serial is not above it, or whose lineage is another. */
  async push(file: Uint8Array, { lock }: { readonly lock: boolean }): Promise<void> {
    const path = join(this.access.janitor.directory, 'pushed.tfstate');
    writeFileSync(path, file, { mode: 0o600 });
    const answer = await this.run(['state', 'push'], [`-lock=${lock}`, path]);
    if (answer.code !== 0) throw this.failure(answer, 'push_failed', 'could not write');
  }

  async standingLock(): Promise<StandingLock | undefined> {
    const { code, errors, lines } = await this.run(['state', 'rm'], ['-dry-run', NO_OBJECT]);
    // It also fails for having found no state, or no such object.
    return code === 0 ? undefined : standingLockIn(`${lines.join('\n')}\n${errors}`);
  }

  /** The http backend ignores the id, so look just before. */
  async forceUnlock(id: string): Promise<void> {
    const answer = await this.run(['force-unlock'], ['-force', id]);
    if (answer.code !== 0) throw this.failure(answer, 'unlock_failed', 'could not unlock');
  }

  private async run(
    command: string[],
    rest: string[],
    stop = AbortSignal.timeout(COMMAND_TIMEOUT_MS),
  ): Promise<Answer> {
    const { engine, janitor } = this.access;
    const [lines, errors]: [string[], string[]] = [[], []];
    const { code } = await engine.run({
      ...{ place: this.place, env: { ...this.env, ...this.typedVariables }, janitor, stop },
      args: [...command, '-no-color', ...this.variables, ...rest],
      onOutput: (line) => lines.push(line),
      onError: (line) => errors.length < MAX_ERROR_LINES && errors.push(line),
    });
    const answer = { code, lines, errors: errors.join('\n') };
    return code !== 0 && (await this.askForMissing(answer.errors)) ? this.run(command, rest, stop) : answer;
  }

  /** These commands ask nothing, where a plan would. Each variable is asked for once, in the engine's words. */
  private async askForMissing(errors: string): Promise<boolean> {
    const [, name] = MISSING_VARIABLE.exec(errors) ?? [];
    if (!this.typed || name === undefined || `TF_VAR_${name}` in this.typedVariables) return false;
    const { terminal } = this.access.settings;
    this.typed.addLine(`var.${name}`);
    terminal.out(`var.${name}\n`);
    const value = await this.typed.answer('  Enter a value: ');
    terminal.out('\n');
    return value !== undefined;
  }

  private failure({ errors }: Answer, code: string, verb: string): LedgerError {
    const { engine, mirror, settings } = this.access;
    if (asksForInit({ severity: 'error', summary: errors }))
      return new NeedsInit(
        'The directory is not initialised for this configuration.',
        `Run: ${engine.name} init`,
      );
    settings.terminal.err(`${errors}\n`);
    return new LedgerError('invalid', code, `${engine.product} ${verb} the state at ${mirror.location}.`, {
      remedy: 'Its own message is above.',
    });
  }
}
