import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempDir } from './cleanup.js';
import { type Env, type Finished, Program } from './process.js';
import { type OLDER_ENGINES, providerMirrors, requireTool } from './tools.js';

export const ENGINES = ['terraform', 'tofu'] as const;
export type Engine = (typeof ENGINES)[number];
/** An engine, or an older release of one, such as `terraform-1.9.8`. */
export type EngineRelease = Engine | keyof typeof OLDER_ENGINES;

export const HTTP_BACKEND = 'terraform {\n  backend "http" {}\n}\n';

type Files = Record<string, string | Buffer>;

/** A temporary configuration directory, and the real engine that runs in it. */
export class Workspace extends Program {
  readonly engine: Engine;
  readonly dir: string;
  readonly enginePath: string;

  constructor(release: EngineRelease, { files = {}, env = {} }: { files?: Files; env?: Env } = {}) {
    const [dir, enginePath] = [tempDir(release), requireTool(release)];
    super([enginePath], { cwd: dir, env: { ...offlineEngineEnv(), ...env } });
    this.engine = release.startsWith('tofu') ? 'tofu' : 'terraform';
    this.dir = dir;
    this.enginePath = enginePath;
    this.write(files);
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  init(...flags: string[]): Promise<Finished> {
    return this.run(['init', '-input=false', ...flags]);
  }

  apply(...flags: string[]): Promise<Finished> {
    return this.run(['apply', '-input=false', '-auto-approve', ...flags]);
  }

  /** The current state, parsed. */
  async state(): Promise<any> {
    return JSON.parse((await this.run(['state', 'pull'])).stdout);
  }
}

/** A home of its own, no colour, and providers from the local mirror only. */
function offlineEngineEnv(): Env {
  const home = tempDir('home');
  const mirrors = providerMirrors().map((path) => `filesystem_mirror { path = ${JSON.stringify(path)} }`);
  const config = join(home, 'engine.tfrc');
  writeFileSync(config, mirrors.length > 0 ? `provider_installation {\n${mirrors.join('\n')}\n}\n` : '');
  const plain = ['init', 'plan', 'apply', 'destroy'].map((command) => [
    `TF_CLI_ARGS_${command}`,
    '-no-color',
  ]);
  return {
    HOME: home,
    TF_CLI_CONFIG_FILE: config,
    CHECKPOINT_DISABLE: '1',
    AWS_EC2_METADATA_DISABLED: 'true',
    ...Object.fromEntries(plain),
  };
}
