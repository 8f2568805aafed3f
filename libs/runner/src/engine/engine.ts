import { execFile, spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { basename, resolve } from 'node:path';
import { promisify } from 'node:util';
import { LedgerError, hasCode } from '#core';
import { ioTurn, onLines, within } from '#tap';
import type { Environment, Janitor } from '#tap';
import { LOG_OVERRIDES, overriddenProviders } from './overridden-providers.js';

export type EngineName = 'terraform' | 'tofu';

export interface EngineCommand {
  readonly args: readonly string[];
  readonly directory: string;
  readonly env: Environment;
  readonly janitor: Janitor;
  /** When it aborts the engine is interrupted, once: a second interrupt would make it drop its work. */
  readonly stop: AbortSignal;
  /** Lets the engine ask for variables. */
  readonly interactive?: boolean;
  /** Takes the lines of standard output, which otherwise is our own. */
  readonly onOutput?: (line: string) => void;
  readonly onError: (line: string) => void;
}

export interface EngineExit {
  /** As a shell reports it: 128 plus the signal, if one ended the engine. */
  readonly code: number;
  readonly killed: boolean;
}

const VERSION_LINE = /^(Terraform|OpenTofu) v(\d+\.\d+\.\S+)/m;
const VERSION_TIMEOUT_MS = 120_000;
/** A program that the engine started may keep its output open for ever. */
const OUTPUT_GRACE_MS = 2000;

function endGroup({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group was empty.
  }
}

/** A `terraform` or `tofu` program. */
export class Engine {
  private constructor(
    private readonly program: string,
    readonly name: EngineName,
    readonly version: string,
    readonly overriddenProviders: readonly string[],
  ) {}

  /** TFLEDGER_ENGINE, or else the engine on PATH; `preferred` decides when both are. */
  static async find(
    directory: string,
    env: Environment,
    preferred: EngineName = 'terraform',
  ): Promise<Engine> {
    const chosen = env.TFLEDGER_ENGINE;
    const programs = chosen
      ? [basename(chosen) === chosen ? chosen : resolve(chosen)]
      : new Set([preferred, 'terraform', 'tofu']);
    for (const program of programs) {
      const engine = await Engine.identify(program, directory, env);
      if (engine) return engine;
    }
    const message = chosen
      ? `TFLEDGER_ENGINE names ${chosen}, which was not found.`
      : 'Neither terraform nor tofu is on PATH.';
    throw new LedgerError('invalid', 'no_engine', message, {
      remedy: 'Install Terraform or OpenTofu, or set TFLEDGER_ENGINE to its path.',
    });
  }

  private static async identify(program: string, cwd: string, env: Environment): Promise<Engine | undefined> {
    // Terraform would otherwise ask its makers for the newest version, and wait for the answer.
    const quiet = { ...env, CHECKPOINT_DISABLE: '1', TF_CLI_ARGS: undefined, ...LOG_OVERRIDES };
    let cause: unknown;
    try {
      const { stdout, stderr } = await promisify(execFile)(program, ['version'], {
        cwd,
        env: quiet,
        timeout: VERSION_TIMEOUT_MS,
      });
      const [, product, version] = VERSION_LINE.exec(stdout) ?? [];
      if (version)
        return new Engine(
          program,
          product === 'OpenTofu' ? 'tofu' : 'terraform',
          version,
          overriddenProviders(stderr),
        );
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      cause = error;
    }
    throw new LedgerError('invalid', 'bad_engine', `${program} does not answer as Terraform or OpenTofu.`, {
      remedy: `See what "${program} version" says.`,
      cause,
    });
  }

  isAtLeast(major: number, minor: number): boolean {
    const [ownMajor = 0, ownMinor = 0] = this.version.split('.').map(Number);
    return ownMajor > major || (ownMajor === major && ownMinor >= minor);
  }

  async run(command: EngineCommand): Promise<EngineExit> {
    const { stop, onOutput } = command;
    stop.throwIfAborted();
    // In a group of its own, so that a terminal's Ctrl-C reaches it only through us.
    const child = spawn(this.program, command.args, {
      cwd: command.directory,
      env: command.env,
      detached: true,
      stdio: [command.interactive ? 'inherit' : 'ignore', onOutput ? 'pipe' : 'inherit', 'pipe'],
    });
    command.janitor.watch('engine', child);
    if (child.stdout && onOutput) onLines(child.stdout, onOutput);
    if (child.stderr) onLines(child.stderr, command.onError);
    const closed = new Promise((done) => child.once('close', done));

    const interrupt = (): void => void child.kill('SIGINT');
    stop.addEventListener('abort', interrupt);
    const [code, signal] = (await once(child, 'exit').finally(() =>
      stop.removeEventListener('abort', interrupt),
    )) as [number | null, NodeJS.Signals | null];

    // A killed engine leaves its provisioners, and any provider that it started itself.
    if (signal) endGroup(child);
    if (!(await within(closed, OUTPUT_GRACE_MS))) await ioTurn();
    child.stdout?.destroy();
    child.stderr?.destroy();
    return { code: signal ? 128 + constants.signals[signal] : (code ?? 1), killed: signal !== null };
  }
}
