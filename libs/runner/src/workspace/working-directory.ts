import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packageDirectory, parseLockFile } from '#tap';
import type { Environment, LockedProvider } from '#tap';
import { meetsConstraint, providerRequirements } from '#terraform';
import type { Backend } from './backend.js';
import { configurationFiles, readEach } from './files.js';

const BACKEND_FILE = 'terraform.tfstate';

function readJson<T>(path: string): Partial<T> {
  return readEach([path], (_name, text) => [JSON.parse(text) as Partial<T> | null])[0] ?? {};
}

/** A root module's directory, and what `init` has left in it. Nothing is cached, since `init` may run. */
export class WorkingDirectory {
  readonly dataDirectory: string;

  constructor(
    readonly path: string,
    env: Environment,
  ) {
    this.dataDirectory = resolve(path, env.TF_DATA_DIR || '.terraform');
  }

  get lockedProviders(): LockedProvider[] {
    const file = join(this.path, '.terraform.lock.hcl');
    return existsSync(file) ? parseLockFile(readFileSync(file)) : [];
  }

  get installedProviders(): LockedProvider[] {
    return this.lockedProviders.filter((locked) => existsSync(packageDirectory(this.dataDirectory, locked)));
  }

  get backend(): Backend | undefined {
    const { type, config } =
      readJson<{ backend: Partial<Backend> }>(join(this.dataDirectory, BACKEND_FILE)).backend ?? {};
    return type ? { type, config: config ?? {} } : undefined;
  }

  /** The engine finds the other reasons for an `init` itself. It does not check the version of a tapped provider. */
  get isInitialised(): boolean {
    const locked = this.lockedProviders;
    if (this.backend?.type !== 'http' || this.installedProviders.length < locked.length) return false;
    return this.moduleDirectories
      .flatMap((directory) => readEach(configurationFiles(directory), providerRequirements))
      .every(({ provider, constraint }) =>
        locked.every(
          ({ source, version }) => !source.endsWith(`/${provider}`) || meetsConstraint(version, constraint),
        ),
      );
  }

  get hasConfiguration(): boolean {
    return configurationFiles(this.path).length > 0;
  }

  /** Whether a file of the root module matches. */
  mentions(pattern: RegExp): boolean {
    return readEach(configurationFiles(this.path), (_name, text) => [pattern.test(text)]).includes(true);
  }

  /** Makes a data directory that is ours in all but the backend's password, which then comes from the environment. */
  linkWithoutPassword(directory: string): void {
    mkdirSync(directory);
    for (const name of readdirSync(this.dataDirectory)) {
      if (name !== BACKEND_FILE) symlinkSync(join(this.dataDirectory, name), join(directory, name));
    }
    // The hash of the configuration has 64 bits, so the file is edited as text.
    const text = readFileSync(join(this.dataDirectory, BACKEND_FILE), 'utf8');
    writeFileSync(
      join(directory, BACKEND_FILE),
      text.replace(/"password":\s*"(?:[^"\\]|\\.)*"/, '"password": null'),
    );
  }

  private get moduleDirectories(): string[] {
    const manifest = readJson<{ Modules: { Dir: string }[] }>(
      join(this.dataDirectory, 'modules', 'modules.json'),
    );
    return [...new Set([this.path, ...(manifest.Modules ?? []).map(({ Dir }) => resolve(this.path, Dir))])];
  }
}
