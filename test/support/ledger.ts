import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempDir } from './cleanup.js';
import { type Env, Program, type RunningProcess, type RunOptions } from './process.js';
import { type EngineRelease, HTTP_BACKEND, Workspace } from './workspace.js';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI_PATH = join(PROJECT_ROOT, 'dist/bundle/tfledger.js');

/** The built `tfledger` command. */
export class Cli extends Program {
  constructor(private readonly options: RunOptions = {}) {
    super([process.execPath, CLI_PATH], options);
  }

  override with(options: RunOptions): Cli {
    return new Cli({ ...this.options, ...options, env: { ...this.env, ...options.env } });
  }

  /** Adds `--json` and parses the answer. */
  async json<T = any>(args: string[], options?: RunOptions): Promise<T> {
    return JSON.parse((await this.run([...args, '--json'], options)).stdout);
  }
}

/** A PATH on which a shell finds the built command as `tfledger`. */
export function pathWithCli(): string {
  const folder = tempDir('bin');
  const script = `#!/bin/sh\nexec '${process.execPath}' '${CLI_PATH}' "$@"\n`;
  writeFileSync(join(folder, 'tfledger'), script, { mode: 0o755 });
  return folder + delimiter + process.env.PATH;
}

/** The settings of a ledger that shares nothing with the user's own. */
export function isolatedLedgerEnv(): Env {
  const home = tempDir('ledger');
  return {
    HOME: home,
    XDG_CONFIG_HOME: join(home, 'config'),
    TFLEDGER_DATA: join(home, 'data'),
    TFLEDGER_MASTER_KEY: randomBytes(32).toString('base64'),
    TFLEDGER_ADMIN_TOKEN: randomBytes(24).toString('hex'),
  };
}

export function backendEnv(address: string, token: string): Env {
  return {
    TF_HTTP_ADDRESS: address,
    TF_HTTP_LOCK_ADDRESS: address,
    TF_HTTP_UNLOCK_ADDRESS: address,
    TF_HTTP_USERNAME: 'tfledger',
    TF_HTTP_PASSWORD: token,
  };
}

export interface RequestOptions {
  method?: string;
  /** Text and bytes are sent as they are, anything else as JSON. */
  body?: unknown;
  /** The admin's by default; `null` sends none. */
  token?: string | null;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** A real `tfledger serve` process with a data directory, key and admin token of its own. */
export class Ledger {
  url = '';
  process!: RunningProcess;
  private readonly clientHome = tempDir('client');

  /** `env` is the server's, and a change to it holds from the next start. */
  private constructor(readonly env: Env) {}

  static async start(env: Env = {}): Promise<Ledger> {
    const ledger = new Ledger({ ...isolatedLedgerEnv(), ...env });
    await ledger.listen('0');
    return ledger;
  }

  get dataDir(): string {
    return this.env.TFLEDGER_DATA!;
  }

  get token(): string {
    return this.env.TFLEDGER_ADMIN_TOKEN!;
  }

  /** The CLI as on another machine: it has the server's URL and the admin token, and no key. */
  get cli(): Cli {
    const env = { HOME: this.clientHome, TFLEDGER_URL: this.url, TFLEDGER_TOKEN: this.token };
    return new Cli({ cwd: this.clientHome, env });
  }

  /** The CLI with the server's settings and no URL, so that it opens the store itself. */
  get localCli(): Cli {
    return new Cli({ cwd: this.clientHome, env: this.env });
  }

  /** The CLI in a workspace, with its engine and state. */
  cliIn(workspace: Workspace): Cli {
    return this.cli.with({
      cwd: workspace.dir,
      env: { ...workspace.env, TFLEDGER_ENGINE: workspace.enginePath },
    });
  }

  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    return this.process.kill(signal);
  }

  /** Starts again on the same port and data, after killing the server if it still runs. */
  async restart(): Promise<void> {
    await this.kill();
    await this.listen(new URL(this.url).port);
  }

  /** Of a server that is not running. It then starts as a new replica does. */
  removeReadModels(): void {
    for (const name of readdirSync(this.dataDir))
      if (name.startsWith('read-models-')) rmSync(join(this.dataDir, name));
  }

  backendEnv(state: string, token = this.token): Env {
    return { ...backendEnv(`${this.url}/state/${state}`, token), TFLEDGER_STATE: state };
  }

  /** A workspace, not yet initialised, whose `backend.tf` and environment point at `state`. */
  workspace(
    engine: EngineRelease,
    state: string,
    files: Record<string, string> = {},
    env: Env = {},
  ): Workspace {
    return new Workspace(engine, {
      files: { 'backend.tf': HTTP_BACKEND, ...files },
      env: { ...this.backendEnv(state), ...env },
    });
  }

  /** Any request. The token goes as the Basic password to `/state/…` and as a bearer token elsewhere. */
  fetch(
    path: string,
    { body, token = this.token, headers, ...init }: RequestOptions = {},
  ): Promise<Response> {
    const authorization = path.startsWith('/state/')
      ? `Basic ${btoa(`tfledger:${token}`)}`
      : `Bearer ${token}`;
    const isRaw = typeof body === 'string' || ArrayBuffer.isView(body);
    return fetch(this.url + path, {
      method: body === undefined ? 'GET' : 'POST',
      ...init,
      body: isRaw ? (body as string | Uint8Array) : JSON.stringify(body),
      headers: {
        ...(token !== null && { authorization }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
    });
  }

  /** A request under `/api/v1` that must succeed; returns the parsed answer. */
  async api<T = any>(path: string, options?: RequestOptions): Promise<T> {
    const body = (await this.download(`/api/v1${path}`, options)).toString();
    return body === '' ? (undefined as T) : JSON.parse(body);
  }

  /** Posts a state as an engine with `-lock=false` does. */
  async writeState(state: string, body: unknown): Promise<void> {
    await this.download(`/state/${state}`, { body });
  }

  readState(state: string): Promise<Buffer> {
    return this.download(`/state/${state}`);
  }

  /** The types of the events in a state's own stream, so without those of its reads and runs. */
  async eventTypes(state: string): Promise<string[]> {
    const events = await this.cli.json<{ stream: string; type: string }[]>(['log', '--state', state]);
    return events.filter(({ stream }) => stream.startsWith('state-')).map(({ type }) => type);
  }

  /** The bytes of an answer that must be a success. */
  async download(path: string, options?: RequestOptions): Promise<Buffer> {
    const response = await this.fetch(path, options);
    const body = Buffer.from(await response.arrayBuffer());
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body.toString()}`);
    return body;
  }

  private async listen(port: string): Promise<void> {
    this.process = this.localCli.spawn(['serve', '--port', port], { server: true });
    this.url = (await this.process.waitForOutput(/^tfledger is listening on (\S+)\n/m))[1]!;
  }
}
