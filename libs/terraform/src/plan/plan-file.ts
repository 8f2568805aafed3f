import { decode, encode } from '@msgpack/msgpack';
import { unzipSync, zipSync, type Unzipped } from 'fflate';
import { isJsonObject, isWholeMsgpack, LedgerError, orUndefined, parseJson } from '#core';
import { DEFAULT_WORKSPACE, type Backend } from '../backend/location.js';
import { withoutBackendSettings } from '../config/backend-settings.js';
import type { ModuleSources } from '../config/configuration.js';
import { isConfigurationFile } from '../config/outline.js';
import { ProtoMessage } from '../plugin/protobuf.js';
import type { ValuePath, ValueStep } from '../values/value-path.js';

const MAX_UNPACKED_BYTES = 1536 * 1024 * 1024;
/** A zip holds local times, from 1980 on. */
const NO_DATE = '1980-01-02T00:00:00';
const MODULE_FILE = /^tfconfig\/m-([^/]*)\/(.+)$/;

// The fields of `tfplan` that are read here, as both engines write them.
const PLAN = { variables: 2, changes: 3, targets: 5, excludes: 6, backend: 13, mode: 17 } as const;
const MODES = ['normal', 'destroy', 'refresh-only'] as const;
const BACKEND_TYPE = 1;
const BACKEND_CONFIG = 2;
const BACKEND_WORKSPACE = 3;
const RESOURCE_CHANGE = {
  deposed: 7,
  provider: 8,
  change: 9,
  private: 10,
  address: 13,
  previousAddress: 14,
} as const;
const CHANGE = { action: 1, values: 2, afterSensitive: 4 } as const;
const PATH_STEP = { attribute: 1, key: 2 } as const;
const MSGPACK = 1;
const NO_ACTION = 0;
const ACTION = { delete: 5, deleteThenCreate: 6, createThenDelete: 7 } as const;
/** The second also creates another. */
const FORGETTING_ACTIONS = [8, 9];

/** What the plan file knows of one object and its JSON form does not: exact types, marks and provider. */
export interface SavedChange {
  readonly address: string;
  readonly deposed?: string;
  readonly movedFrom?: string;
  /** As a state names it. */
  readonly provider: string;
  readonly acts: boolean;
  readonly deletes: boolean;
  readonly forgets: boolean;
  readonly replaces: boolean;
  readonly createsFirst: boolean;
  /** The planned value, in msgpack. */
  readonly after?: Uint8Array;
  readonly afterSensitive: readonly ValuePath[];
  readonly private?: Uint8Array;
}

/** A saved plan, which is a zip. */
export class PlanFile {
  private constructor(private readonly files: Readonly<Record<string, Uint8Array>>) {}

  /** An encrypted plan is not a zip. */
  static isReadable(bytes: Uint8Array): boolean {
    return bytes[0] === 0x50 && bytes[1] === 0x4b;
  }

  static open(bytes: Uint8Array): PlanFile {
    let unpackedBytes = 0;
    let files: Unzipped = {};
    try {
      files = unzipSync(bytes, {
        filter: (file) => (unpackedBytes += file.originalSize) <= MAX_UNPACKED_BYTES,
      });
    } catch {
      // Reported below, like a zip of something else.
    }
    if (unpackedBytes > MAX_UNPACKED_BYTES) {
      throw new LedgerError('too-large', 'plan_too_large', 'The plan file unpacks to more than 1.5 GiB.');
    }
    if (files.tfplan && files.tfstate) return new PlanFile(files);
    throw new LedgerError('invalid', 'bad_plan', 'This is not a saved plan, or it is encrypted.', {
      remedy: 'Give the file that "plan -out" wrote.',
    });
  }

  /** The refreshed state that the apply starts from, with the plan's moves and imports already made. */
  get priorState(): Buffer {
    return this.file('tfstate');
  }

  /** The state that was planned from, before the refresh. */
  get previousState(): Buffer {
    return this.file('tfstate-prev');
  }

  get modules(): ModuleSources {
    const modules = new Map<string, Map<string, string>>();
    for (const { path, module, name } of this.configurationFiles()) {
      const files = modules.get(module) ?? new Map<string, string>();
      modules.set(module, files.set(name, this.file(path).toString()));
    }
    return modules;
  }

  /** The installed version of each call of a registry's module, by its address. */
  get moduleVersions(): Map<string, string> {
    return new Map(this.inManifest('Version'));
  }

  /** Where each called module's files are, from the root module's directory, by its address and a dot. */
  get moduleDirectories(): Map<string, string> {
    return new Map(this.inManifest('Dir').map(([address, directory]) => [`${address}.`, directory]));
  }

  get lockFile(): Buffer {
    return this.file('.terraform.lock.hcl');
  }

  /** The plan with these configuration files added or replaced. */
  withModules(modules: ModuleSources): PlanFile {
    const files = { ...this.files };
    for (const [module, sources] of modules) {
      for (const [name, source] of sources) files[`tfconfig/m-${module}/${name}`] = Buffer.from(source);
    }
    return new PlanFile(files);
  }

  get changes(): SavedChange[] {
    return ProtoMessage.parse(this.file('tfplan')).messages(PLAN.changes).map(savedChange);
  }

  /** Every resource type in the plan's states, and every word of its configuration, which names the rest. */
  get possibleTypes(): Set<string> {
    const found = (paths: string[], pattern: RegExp): string[] =>
      paths.flatMap((path) => this.file(path).toString().match(pattern) ?? []);
    const configuration = this.configurationFiles().map(({ path }) => path);
    return new Set([
      ...found(['tfstate', 'tfstate-prev'], /(?<="type": ?")[^"]+/g),
      ...found(configuration, /[\p{ID_Continue}-]+/gu),
    ]);
  }

  /** What the plan was asked to cover. It does not say whether the state was refreshed. */
  get scope(): PlanScope {
    const plan = ProtoMessage.parse(this.file('tfplan'));
    const addresses = (field: number): string[] => plan.repeatedBytes(field).map(String);
    const mode = MODES[plan.integer(PLAN.mode)] ?? 'normal';
    return { mode, targets: addresses(PLAN.targets), excludes: addresses(PLAN.excludes) };
  }

  /** The backend that the plan was made for, with the settings that did not come from the environment. */
  get backend(): Backend {
    const backend = ProtoMessage.parse(this.file('tfplan')).message(PLAN.backend);
    const settings = backend.message(BACKEND_CONFIG).bytes(MSGPACK);
    const config = (settings && unpack(settings)) ?? {};
    if (!isJsonObject(config) || config instanceof Uint8Array) throw damaged();
    return { type: backend.string(BACKEND_TYPE), config };
  }

  get workspace(): string {
    return (
      ProtoMessage.parse(this.file('tfplan')).message(PLAN.backend).string(BACKEND_WORKSPACE) ||
      DEFAULT_WORKSPACE
    );
  }

  /** The plan with asterisks in place of these texts, in its variables and in the source of its root module. */
  masking(texts: readonly string[]): PlanFile {
    // Byte for byte, so that the lengths in the encodings around them stay right.
    const masked = (bytes: Buffer): Buffer => {
      const raws = texts.map((text) => Buffer.from(text).toString('latin1'));
      const mask = (all: string, raw: string): string => all.replaceAll(raw, '*'.repeat(raw.length));
      return Buffer.from(raws.reduce(mask, bytes.toString('latin1')), 'latin1');
    };
    const plan = ProtoMessage.parse(this.file('tfplan'));
    const variables = plan
      .messages(PLAN.variables)
      .map((entry) => entry.with(2, masked(entry.message(2).encode())));
    const files: Record<string, Uint8Array> = {
      ...this.files,
      tfplan: plan.with(PLAN.variables, variables).encode(),
    };
    for (const { path, module } of this.configurationFiles())
      if (module === '') files[path] = masked(this.file(path));
    return new PlanFile(files);
  }

  /** The plan as if its backend block had been empty, so that only the environment can say where it applies. */
  withoutBackend(): Buffer {
    const { type, config } = this.backend;
    return this.withBackend({
      type,
      config: Object.fromEntries(Object.keys(config).map((name) => [name, null])),
    });
  }

  /** The plan for another backend, with nothing left of its own. `config` must have every setting of that type. */
  withBackend({ type, config }: Backend): Buffer {
    const plan = ProtoMessage.parse(this.file('tfplan'));
    const emptied = plan
      .message(PLAN.backend)
      .with(BACKEND_TYPE, type)
      .with(BACKEND_CONFIG, ProtoMessage.of({ [MSGPACK]: encode(config) }));
    const files: Record<string, Uint8Array> = {
      ...this.files,
      tfplan: plan.with(PLAN.backend, emptied).encode(),
    };
    for (const { path, name } of this.configurationFiles()) {
      files[path] = Buffer.from(withoutBackendSettings(name, this.file(path).toString()));
    }
    return new PlanFile(files).toBytes();
  }

  /** Uncompressed, sorted and undated, so that the payload that holds it can share what the last plan had. */
  toBytes(): Buffer {
    const sorted = Object.entries(this.files).sort(([a], [b]) => (a < b ? -1 : 1));
    return Buffer.from(zipSync(Object.fromEntries(sorted), { level: 0, mtime: NO_DATE }));
  }

  private inManifest(field: string): [address: string, value: string][] {
    const manifest = orUndefined(() => parseJson(this.file('tfconfig/modules.json').toString()));
    return (Array.isArray(manifest) ? manifest : [])
      .filter(isJsonObject)
      .flatMap(({ Key, [field]: value }) =>
        typeof Key === 'string' && typeof value === 'string'
          ? [[`module.${Key.replaceAll('.', '.module.')}`, value]]
          : [],
      );
  }

  private configurationFiles(): { path: string; module: string; name: string }[] {
    return Object.keys(this.files).flatMap((path) => {
      const [, module, name] = MODULE_FILE.exec(path) ?? [];
      return module !== undefined && name && isConfigurationFile(name) ? [{ path, module, name }] : [];
    });
  }

  private file(path: string): Buffer {
    const bytes = this.files[path] ?? new Uint8Array();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}

function savedChange(resource: ProtoMessage): SavedChange {
  const change = resource.message(RESOURCE_CHANGE.change);
  const action = change.integer(CHANGE.action);
  return {
    address: resource.string(RESOURCE_CHANGE.address),
    deposed: resource.string(RESOURCE_CHANGE.deposed) || undefined,
    movedFrom: resource.string(RESOURCE_CHANGE.previousAddress) || undefined,
    provider: resource.string(RESOURCE_CHANGE.provider),
    private: resource.bytes(RESOURCE_CHANGE.private),
    acts: action !== NO_ACTION,
    deletes: Object.values<number>(ACTION).includes(action),
    forgets: FORGETTING_ACTIONS.includes(action),
    replaces: action === ACTION.deleteThenCreate || action === ACTION.createThenDelete,
    createsFirst: action === ACTION.createThenDelete,
    after: change.messages(CHANGE.values).at(-1)?.bytes(MSGPACK),
    afterSensitive: change.messages(CHANGE.afterSensitive).map((path) => path.messages(1).map(pathStep)),
  };
}

function pathStep(step: ProtoMessage): ValueStep {
  const key = step.message(PATH_STEP.key).bytes(MSGPACK);
  return key ? { key: unpack(key) as string | number } : step.string(PATH_STEP.attribute);
}

function unpack(bytes: Uint8Array): unknown {
  if (!isWholeMsgpack(bytes)) throw damaged();
  try {
    return decode(bytes);
  } catch {
    throw damaged();
  }
}

function damaged(): LedgerError {
  return new LedgerError('invalid', 'bad_plan', 'The saved plan is damaged.', {
    remedy: 'Copy it again in binary mode, or plan again.',
  });
}

export interface PlanScope {
  readonly mode: 'normal' | 'destroy' | 'refresh-only';
  readonly targets: readonly string[];
  readonly excludes?: readonly string[];
}
