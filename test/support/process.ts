import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { onCleanup } from './cleanup.js';
import { waitFor } from './wait.js';

/** An undefined value unsets the variable. */
export type Env = Record<string, string | undefined>;

export interface RunOptions {
  cwd?: string;
  env?: Env;
  /** Sent to standard input, which is then closed. `null` leaves it open for `child.stdin`. */
  input?: string | Buffer | null;
  /** Servers stay in the caller's process group, so that Ctrl-C ends them too. Others lead their own. */
  server?: boolean;
  uid?: number;
  gid?: number;
}

export interface Finished {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** Both streams, in order of arrival. */
  output: string;
  stdoutBytes: Buffer;
}

export class RunningProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Settles once the process has ended and everything that shares its output has closed it. */
  readonly finished: Promise<Finished>;
  private readonly exited: Promise<unknown>;
  private readonly chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[], output: [] as Buffer[] };
  private closed = false;

  constructor(file: string, args: string[], { input = '', server = false, ...options }: RunOptions) {
    this.child = spawn(file, args, { ...options, detached: !server });
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream].on('data', (chunk: Buffer) => {
        this.chunks[stream].push(chunk);
        this.chunks.output.push(chunk);
      });
    }
    // A program may end without reading its input.
    this.child.stdin.on('error', () => undefined);
    if (input !== null) this.child.stdin.end(input);

    this.exited = new Promise((resolve) => this.child.once('exit', resolve).once('error', resolve));
    this.finished = new Promise((resolve, reject) => {
      this.child.once('error', reject).once('close', (code, signal) => {
        this.closed = true;
        const { stdout, stderr, output } = this;
        resolve({ code, signal, stdout, stderr, output, stdoutBytes: Buffer.concat(this.chunks.stdout) });
      });
    });
    onCleanup(() => {
      // One that was killed may have left children running, as an engine leaves its providers.
      if (this.closed && !this.child.signalCode) return;
      return server ? this.kill() : this.killGroup();
    });
  }

  get pid(): number {
    return this.child.pid!;
  }

  get stdout(): string {
    return Buffer.concat(this.chunks.stdout).toString();
  }

  get stderr(): string {
    return Buffer.concat(this.chunks.stderr).toString();
  }

  get output(): string {
    return Buffer.concat(this.chunks.output).toString();
  }

  /** Fails, showing the output, if the process ends first. */
  waitForOutput(pattern: RegExp): Promise<RegExpExecArray> {
    return waitFor(`output matching ${pattern}`, () => {
      const match = pattern.exec(this.output);
      if (!match && this.closed) throw new Error(`Ended without printing ${pattern}:\n${this.output}`);
      return match;
    });
  }

  /** Signals this process alone and waits for it to end. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.child.kill(signal);
    await this.exited;
  }

  /** Signals this process and all that it started, as a terminal or a CI runner does. */
  async killGroup(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    try {
      process.kill(-this.pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    await this.exited;
  }
}

/** A command with a working directory and an environment that inherits nothing but PATH and TMPDIR. */
export class Program {
  readonly env: Env;

  constructor(
    private readonly command: [file: string, ...args: string[]],
    private readonly defaults: RunOptions = {},
  ) {
    this.env = { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, ...defaults.env };
  }

  /** The same command with other defaults, such as another token. */
  with(options: RunOptions): Program {
    return new Program(this.command, this.merged(options));
  }

  spawn(args: string[], options: RunOptions = {}): RunningProcess {
    const [file, ...leading] = this.command;
    return new RunningProcess(file, [...leading, ...args], this.merged(options));
  }

  /** Runs to the end, whatever the exit code. */
  attempt(args: string[], options?: RunOptions): Promise<Finished> {
    return this.spawn(args, options).finished;
  }

  /** Runs to the end, and throws with the output unless the exit code is 0. */
  async run(args: string[], options?: RunOptions): Promise<Finished> {
    const result = await this.attempt(args, options);
    if (result.code === 0) return result;
    const commandLine = [...this.command, ...args].join(' ');
    throw new Error(`${commandLine} ended with ${result.code ?? result.signal}:\n${result.output}`);
  }

  private merged(options: RunOptions): RunOptions {
    return { ...this.defaults, ...options, env: { ...this.env, ...options.env } };
  }
}
