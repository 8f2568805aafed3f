import { resolve } from 'node:path';
import type { Environment } from '#local';
import { declaredBackends, type Backend } from '#terraform';
import type { EngineArguments } from '../engine/arguments.js';
import { readEach } from './files.js';
import { WorkingDirectory } from './working-directory.js';

const ADDRESSES = ['address', 'lock_address', 'unlock_address'];
const UNKNOWN: Backend['config'] = { address: '' };
const SETS_ADDRESS = /\bbackend\s+"?http"?\s*\{(?:\$\{[^{}]*\}|[^{}])*?\baddress\s*=/;

/** The value of a `-backend-config` is one setting, or the name of a file of them. */
function settingsIn(value: string, directory: string): Backend['config'][] {
  const [, name, setting] = /^([^=]*)=(.*)$/s.exec(value) ?? [];
  if (name !== undefined) return [{ [name.trim()]: setting }];
  const asBlock = (file: string, text: string): Backend[] =>
    file.endsWith('.json')
      ? declaredBackends('backend.tf.json', `{"terraform":{"backend":{"http":${text}}}}`)
      : declaredBackends('backend.tf', `terraform {\nbackend "http" {\n${text}\n}\n}\n`);
  const read = readEach([resolve(directory, value)], asBlock);
  // A pipe cannot be looked into, and may name any server.
  return read.length > 0 ? read.map(({ config }) => config) : [UNKNOWN];
}

/**
 * Every address that the directory's http backend may be called at, the state's own first, but not those in the
 * environment. Undefined for another backend. `init` has that command's arguments.
 */
export function httpAddresses(
  directory: string,
  env: Environment,
  init?: EngineArguments,
): string[] | undefined {
  const workingDirectory = new WorkingDirectory(directory, env);
  const { declaredBackend, backend } = workingDirectory;
  const leavesOld = init?.isOn('reconfigure');
  const backends = [declaredBackend, ...(backend && !leavesOld ? [backend] : [])].filter(
    ({ type }) => type === 'http',
  );
  if (backends.length === 0) return undefined;
  const given = init && declaredBackend.type === 'http' ? init.values('backend-config').reverse() : [];
  // OpenTofu allows an expression there, whose value only `init` finds.
  const isComputed =
    declaredBackend.config.address === undefined &&
    workingDirectory.find((_name, text) => SETS_ADDRESS.exec(text) ?? []).length > 0;
  const configs = [
    ...(isComputed && init ? [UNKNOWN] : []),
    ...given.flatMap((value) => settingsIn(value, directory)),
    ...backends.map(({ config }) => config),
  ];
  return ADDRESSES.flatMap((name) => configs.map((config) => config[name])).filter(
    (address) => typeof address === 'string',
  );
}
