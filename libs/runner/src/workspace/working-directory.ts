import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { packageDirectory, parseLockFile } from '#tap';
import type { Environment, LockedProvider } from '#tap';
import { isConfigurationFile } from '#terraform';
import type { Backend } from './backend.js';

const BACKEND_FILE = 'terraform.tfstate';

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
    const { type, config } = this.readBackendFile().backend ?? {};
    return type ? { type, config: config ?? {} } : undefined;
  }

  /** The engine finds the subtler reasons for an `init` itself, and says so. */
  get isInitialised(): boolean {
    return this.backend?.type === 'http' && this.installedProviders.length === this.lockedProviders.length;
  }

  get configurationFiles(): string[] {
    return readdirSync(this.path).filter((name) => isConfigurationFile(name) && !/^[.#]/.test(name));
  }

  mentions(pattern: RegExp): boolean {
    return this.configurationFiles.some((name) =>
      pattern.test(legacyHookDecode(readFileSync(join(this.path, name)))),
    );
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

  private readBackendFile(): { backend?: Partial<Backend> } {
    try {
      return (
        (JSON.parse(readFileSync(join(this.dataDirectory, BACKEND_FILE), 'utf8')) as object | null) ?? {}
      );
    } catch {
      // Missing or damaged: `init` makes it, or says what is wrong with it.
      return {};
    }
  }
}
