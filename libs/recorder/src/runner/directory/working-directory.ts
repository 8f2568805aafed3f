import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { isJsonObject, parseJson, stringifyJson } from '#core';
import type { Environment } from '#local';
import {
  declaredBackends,
  DEFAULT_WORKSPACE,
  meetsConstraint,
  moduleCalls,
  parseLockFile,
  providerRequirements,
  valueAt,
  withoutHost,
  type Backend,
  type LockedProvider,
} from '#terraform';
import { packageDirectory } from '../../tap/providers/installed.js';
import { configurationFiles, readEach } from './files.js';

const BACKEND_FILE = 'terraform.tfstate';
const IMPLIED_BACKEND: Backend = { type: 'local', config: {} };
const OVERRIDE_FILE = /(^|_)override\.(tf|tofu)(\.json)?$/;

export interface InstalledModule {
  /** The names of the calls that lead to it, joined by dots. Empty for the root module. */
  readonly key: string;
  readonly directory: string;
}

function readJson<T>(path: string): Partial<T> {
  return readEach([path], (_name, text) => [JSON.parse(text) as Partial<T> | null])[0] ?? {};
}

/** A root module's directory, and what `init` has left in it. Nothing is cached, since `init` may run. */
export class WorkingDirectory {
  readonly dataDirectory: string;

  constructor(
    readonly path: string,
    private readonly env: Environment,
    /** The engine neither needs nor runs the installed packages of these providers. */
    private readonly overridden: readonly string[] = [],
  ) {
    this.dataDirectory = resolve(path, env.TF_DATA_DIR || '.terraform');
  }

  get lockedProviders(): LockedProvider[] {
    const file = join(this.path, '.terraform.lock.hcl');
    const locked = existsSync(file) ? parseLockFile(legacyHookDecode(readFileSync(file))) : [];
    return locked.filter(({ source }) => !this.overridden.includes(source));
  }

  get installedProviders(): LockedProvider[] {
    return this.lockedProviders.filter((locked) => existsSync(packageDirectory(this.dataDirectory, locked)));
  }

  get backend(): Backend | undefined {
    const { type, config } =
      readJson<{ backend: Partial<Backend> }>(join(this.dataDirectory, BACKEND_FILE)).backend ?? {};
    return type ? { type, config: config ?? {} } : undefined;
  }

  /** The block that counts. The type is empty where a syntax error hides it. */
  get declaredBackend(): Backend {
    const found = this.find((name, text) =>
      declaredBackends(name, text).map((backend) => ({ backend, overrides: OVERRIDE_FILE.test(name) })),
    );
    // Of a .tf and a .tofu file each engine reads its own, and `init` has shown which.
    const chosen =
      found.findLast(({ overrides }) => overrides) ??
      found.find(({ backend }) => backend.type === this.backend?.type);
    return (chosen ?? found[0])?.backend ?? IMPLIED_BACKEND;
  }

  /** With all its settings. Undefined until `init` has set up the backend that is declared. */
  get initialisedBackend(): Backend | undefined {
    const { backend, declaredBackend: declared } = this;
    if (!backend) return declared === IMPLIED_BACKEND && this.hasConfiguration ? declared : undefined;
    return declared !== IMPLIED_BACKEND && ['', backend.type].includes(declared.type) ? backend : undefined;
  }

  get workspace(): string {
    const [selected] = readEach([join(this.dataDirectory, 'environment')], (_name, text) => [text.trim()]);
    return this.env.TF_WORKSPACE || selected || DEFAULT_WORKSPACE;
  }

  /** The engine finds the other reasons for an `init` itself. It does not check the version of a tapped provider. */
  get isInitialised(): boolean {
    const locked = this.lockedProviders;
    if (!this.initialisedBackend || this.installedProviders.length < locked.length) return false;
    return [...new Set(this.modules.map(({ directory }) => directory))]
      .flatMap((directory) => readEach(configurationFiles(directory), providerRequirements))
      .every(({ provider, constraint }) =>
        locked.every(
          ({ source, version }) => withoutHost(source) !== provider || meetsConstraint(version, constraint),
        ),
      );
  }

  get hasConfiguration(): boolean {
    return configurationFiles(this.path).length > 0;
  }

  /** What `read` finds in the files of the root module. */
  find<T>(read: (name: string, text: string) => T[]): T[] {
    return readEach(configurationFiles(this.path), read);
  }

  /** Makes a data directory that is ours in all but the backend's credential, which then comes from the environment. */
  linkWithout(credential: string, directory: string): void {
    mkdirSync(directory);
    for (const name of readdirSync(this.dataDirectory)) {
      if (name !== BACKEND_FILE) symlinkSync(join(this.dataDirectory, name), join(directory, name));
    }
    // The hash of the configuration has 64 bits, which JSON.parse would round.
    const file = parseJson(readFileSync(join(this.dataDirectory, BACKEND_FILE), 'utf8'));
    const config = valueAt(file, ['backend', 'config']);
    if (isJsonObject(config)) config[credential] = null;
    writeFileSync(join(directory, BACKEND_FILE), stringifyJson(file));
  }

  /** The root module first. `init` leaves modules in its list that are no longer called. */
  get modules(): InstalledModule[] {
    const { Modules = [] } = readJson<{ Modules: { Key: string; Dir: string }[] }>(
      join(this.dataDirectory, 'modules', 'modules.json'),
    );
    const children = Modules.filter(({ Key }) => Key).map(({ Key, Dir }) => ({
      key: Key,
      directory: resolve(this.path, Dir),
    }));
    return [{ key: '', directory: this.path }, ...children];
  }

  /** Whether the configuration still leads to an installed module. */
  calls({ key }: InstalledModule): boolean {
    if (key === '') return true;
    const names = key.split('.');
    const name = names.pop() ?? '';
    const parent = this.modules.find((module) => module.key === names.join('.'));
    return (
      !!parent &&
      readEach(configurationFiles(parent.directory), moduleCalls).includes(name) &&
      this.calls(parent)
    );
  }
}
