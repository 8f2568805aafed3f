import { orUndefined, parseJson } from '#core';
import { withoutHost } from '../addresses/provider.js';
import { parseFieldPath } from '../values/field-path.js';
import { childAt, visitLeaves } from '../values/walk.js';
import type { HclToken } from './hcl-tokens.js';
import { blocksAt, outlineIfItHas, outlineOf, type OutlineBlock } from './outline.js';

export interface ProviderRequirement {
  /** The last two parts of its source, such as `hashicorp/aws`, in lower case. */
  readonly provider: string;
  readonly constraint: string;
}

const stringsIn = (tokens: readonly HclToken[]): string[] =>
  tokens.filter(({ kind }) => kind === 'string').map(({ text }) => text);

function member(tokens: readonly HclToken[], name: string): string | undefined {
  const at = tokens.findIndex(({ text }) => text === name);
  return at === -1 ? undefined : stringsIn(tokens.slice(at + 1))[0];
}

/** The version constraints in a file's `required_providers`. */
export function providerRequirements(fileName: string, source: string): ProviderRequirement[] {
  return blocksAt(outlineOf(fileName, source), 'terraform', 'required_providers')
    .flatMap(({ attributes }) => [...attributes])
    .flatMap(([name, tokens]) => {
      const constraint = tokens.length === 1 ? stringsIn(tokens)[0] : member(tokens, 'version');
      const provider = withoutHost(member(tokens, 'source') ?? name);
      return constraint === undefined ? [] : [{ provider, constraint }];
    });
}

function meets(version: readonly number[], term: string): boolean {
  const [, operator = '=', numbers] = /^\s*(=|!=|[<>]=?|~>)?\s*v?(\d+(?:\.\d+){0,2})\s*$/.exec(term) ?? [];
  if (numbers === undefined) return false;
  const bound = numbers.split('.').map(Number);
  const order = version.map((part, index) => part - (bound[index] ?? 0)).find((gap) => gap !== 0) ?? 0;
  if (operator !== '~>') return (order === 0 ? /^[<>]?=$/ : order < 0 ? /^[<!]/ : /^[>!]/).test(operator);
  const fixed = bound.slice(0, Math.max(1, bound.length - 1));
  return order >= 0 && fixed.every((part, index) => part === version[index]);
}

/** Whether a version meets a constraint such as `~> 5.1, != 5.3.0`. A pre-release must be named exactly. */
export function meetsConstraint(version: string, constraint: string): boolean {
  const terms = constraint.split(',');
  if (version.includes('-')) return terms.some((term) => term.replace(/^\s*=?\s*v?/, '').trim() === version);
  return terms.every((term) => meets(version.split('.').map(Number), term));
}

/** Nothing is evaluated, so any value but a plain `false` counts. */
function maySet({ attributes }: OutlineBlock, flag: 'ephemeral' | 'sensitive'): boolean {
  return (attributes.get(flag)?.[0]?.text ?? 'false') !== 'false';
}

function variablesWith(flag: 'ephemeral' | 'sensitive'): (fileName: string, source: string) => string[] {
  return (fileName, source) =>
    blocksAt(outlineIfItHas(flag, fileName, source), 'variable').flatMap((block) =>
      maySet(block, flag) ? block.labels : [],
    );
}

/** The names of the variables that a file declares as ephemeral. */
export const ephemeralVariables = variablesWith('ephemeral');

/** The names of the variables that a file declares as sensitive. */
export const sensitiveVariables = variablesWith('sensitive');

/** Whether a file has an ephemeral resource, variable or output. */
export function ephemeralResources(fileName: string, source: string): string[] {
  return blocksAt(outlineIfItHas('ephemeral', fileName, source), 'ephemeral').map(({ labels }) =>
    labels.join('.'),
  );
}

export function declaresEphemeralValues(fileName: string, source: string): boolean {
  return outlineIfItHas('ephemeral', fileName, source).blocks.some(
    (block) =>
      block.type === 'ephemeral' ||
      (['variable', 'output'].includes(block.type) && maySet(block, 'ephemeral')),
  );
}

/** An entry of `.terraform.lock.hcl`. */
export interface LockedProvider {
  readonly source: string;
  readonly version: string;
  readonly hashes: readonly string[];
}

export function parseLockFile(text: string): LockedProvider[] {
  return blocksAt(outlineOf('', text), 'provider').map(({ labels: [source = ''], attributes }) => ({
    source,
    version: stringsIn(attributes.get('version') ?? [])[0] ?? '',
    hashes: stringsIn(attributes.get('hashes') ?? []),
  }));
}

/** The strings in the values that a variables file gives to these variables, as the engine reads them. */
export function assignedStrings(fileName: string, source: string, names: readonly string[]): string[] {
  if (fileName.endsWith('.json')) return assignedInJson(source, names);
  const { attributes } = outlineOf(fileName, source);
  return names
    .flatMap((name) => attributes.get(name) ?? [])
    .filter(({ kind }) => kind === 'string')
    .flatMap(({ text, offset }) => (source[offset] === '"' ? [unescaped(text)] : heredocLines(text)));
}

/** Unlike those of a configuration, its strings are not templates. */
function assignedInJson(source: string, names: readonly string[]): string[] {
  const file = parseJson(source);
  const strings: string[] = [];
  for (const name of names) {
    visitLeaves(childAt(file, name) ?? null, (leaf) => {
      if (typeof leaf === 'string') strings.push(leaf);
    });
  }
  return strings;
}

/** A quoted key has the same escapes as any other string. */
function unescaped(text: string): string {
  // The engine has not checked the text yet, and may quote it as it stands.
  return orUndefined(() => String(parseFieldPath(`["${text}"]`)[0])) ?? text;
}

/** Line by line, because `<<-` takes the indentation off. The first holds the marker. */
function heredocLines(text: string): string[] {
  return text
    .split('\n')
    .slice(1)
    .map((line) => line.trim().replace(/([$%])\1\{/g, '$1{'))
    .filter((line) => line !== '');
}
