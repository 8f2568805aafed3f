import { hasCode } from '#core';
import { ANY_KEY, parseTraversal, printKey, type Syntax } from '../traversal.js';
import { SegmentReader, type ResourceMode, type Segment } from './segments.js';

export type InstanceKey = number | string;

export interface ModuleStep {
  readonly name: string;
  readonly key?: InstanceKey;
}

/** One resource instance. */
export interface Address {
  readonly module: readonly ModuleStep[];
  readonly mode: ResourceMode;
  readonly type: string;
  readonly name: string;
  readonly key?: InstanceKey;
}

const ADDRESS: Syntax = {
  code: 'bad_address',
  noun: 'a resource address',
  example: `aws_instance.web, 'aws_instance.web[0]' or 'module.app["eu"].data.aws_ami.base'`,
};

export function parseAddress(text: string): Address {
  const reader = new SegmentReader(text, ADDRESS);
  const module = readModules(reader);
  const { mode, type, ...named } = reader.resource();
  reader.end();
  return { module, mode, type, ...withoutWildcard(named, reader) };
}

export function isAddress(text: string): boolean {
  try {
    parseAddress(text);
    return true;
  } catch (error) {
    if (hasCode(error, 'bad_address')) return false;
    throw error;
  }
}

/** Reads `module.a["k"].module.b`; the root module is the empty text. */
export function parseModulePath(text: string): ModuleStep[] {
  const reader = new SegmentReader(text, { code: 'bad_address', noun: 'a module', example: 'module.app' });
  const module = readModules(reader);
  reader.end();
  return module;
}

function readModules(reader: SegmentReader): ModuleStep[] {
  return reader.modules().map((segment) => withoutWildcard(segment, reader));
}

function withoutWildcard({ name, key }: Segment, reader: SegmentReader): ModuleStep {
  if (key === ANY_KEY) throw reader.error('[*] stands for many instances', 'Name one instance.');
  return key === undefined ? { name } : { name, key };
}

export function printModulePath(module: readonly ModuleStep[]): string {
  return module.map(({ name, key }) => `module.${name}${printKey(key)}`).join('.');
}

export function printAddress({ module, mode, type, name, key }: Address): string {
  const prefix = module.length > 0 ? `${printModulePath(module)}.` : '';
  return `${prefix}${mode === 'data' ? 'data.' : ''}${type}.${name}${printKey(key)}`;
}

/** The address without module or instance keys, which is how state names a dependency. */
export function printConfigAddress({ module, mode, type, name }: Address): string {
  return printAddress({ module: module.map((step) => ({ name: step.name })), mode, type, name });
}

function namesIn(text: string): string[] {
  return parseTraversal(text, ADDRESS).flatMap((step) => ('name' in step ? [step.name] : []));
}

/** The address of an instance's block. Unlike `parseAddress`, it takes an ephemeral resource, which plans list. */
export function withoutKeys(text: string): string {
  return namesIn(text).join('.');
}

/** It also takes an ephemeral resource. */
export function resourceTypeOf(text: string): string {
  return namesIn(text).at(-2) ?? '';
}

/** The order of `terraform state list`: outer modules first, data sources before resources. */
export function compareAddresses(a: Address, b: Address): number {
  if (a.module.length !== b.module.length) return a.module.length - b.module.length;
  for (const [depth, step] of a.module.entries()) {
    const order = compareSteps(step, b.module[depth] ?? step);
    if (order !== 0) return order;
  }
  return compareText(a.mode, b.mode) || compareText(a.type, b.type) || compareSteps(a, b);
}

function compareSteps(a: ModuleStep, b: ModuleStep): number {
  return compareText(a.name, b.name) || compareKeys(a.key ?? -1, b.key ?? -1);
}

function compareKeys(a: InstanceKey, b: InstanceKey): number {
  if (typeof a === 'number') return typeof b === 'number' ? a - b : -1;
  return typeof b === 'number' ? 1 : compareText(a, b);
}

/** By code point, which is the order of UTF-8 bytes and not that of JavaScript's `<`. */
function compareText(a: string, b: string): number {
  if (a === b) return 0;
  let at = 0;
  while (a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
