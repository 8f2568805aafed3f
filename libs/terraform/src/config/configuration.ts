import { getOrAdd } from '#core';
import { parseProviderAddress, parseProviderSource, withoutHost } from '../addresses/provider.js';
import type { HclToken } from './hcl-tokens.js';
import { inputsIn, type FileInput, type Input } from './inputs.js';
import { blocksAt, outlineOf, traversalsIn, type OutlineBlock } from './outline.js';

/** The files of each module, by its path of call names joined with dots; the root's is empty. */
export type ModuleSources = ReadonlyMap<string, ReadonlyMap<string, string>>;

/** A resource block. Its address has no module or instance keys. */
export interface ResourceBlock {
  readonly address: string;
  /** Whether a provisioner runs after it is created. */
  readonly provisioned: boolean;
  readonly createBeforeDestroy: boolean;
  /** Which instance of a provider with `for_each` it uses, where that needs no evaluation. */
  readonly providerKey?: 'each.key' | { readonly literal: string };
}

const RESOURCE_PREFIXES = new Map([
  ['resource', ''],
  ['data', 'data.'],
  ['ephemeral', 'ephemeral.'],
]);
const MODULE_META_ARGUMENTS = new Set(['count', 'for_each', 'depends_on']);
const OUTPUT_OF_CALL = /^((?:module\.[^.]+\.)*module\.[^.]+)\.output\.[^.]+$/;

/** The one node of all `import` blocks. */
export const IMPORTS_NODE = 'import';

const textOf = (tokens: readonly HclToken[] | undefined): string =>
  (tokens ?? []).map((token) => token.text).join('');

function providerKeyOf(tokens: readonly HclToken[]): ResourceBlock['providerKey'] {
  if (textOf(tokens).endsWith('[each.key]')) return 'each.key';
  const [open, key] = tokens.slice(-3);
  return open?.text === '[' && key?.kind === 'string' ? { literal: key.text } : undefined;
}

/** As a string, which refers to nothing. */
const word = (text: string): HclToken[] => [{ kind: 'string', text, offset: 0 }];

/** With the names of its blocks and arguments, so that the same value under another name is another text. */
function expressionsOf({ type, labels, attributes, blocks }: OutlineBlock): (readonly HclToken[])[] {
  return [
    word([type, ...labels, '{'].join(' ')),
    ...[...attributes.keys()].sort().flatMap((name) => [word(`${name} =`), attributes.get(name) ?? []]),
    ...blocks.flatMap(expressionsOf),
    word('}'),
  ];
}

export interface ProviderUse {
  readonly modulePrefix: string;
  readonly source: string;
  readonly alias?: string;
}

/**
 * What refers to what in a configuration. A plan's JSON leaves out locals and dynamic blocks, so the
 * `dependencies` that the engine would store can only be worked out from the source.
 *
 * Nodes are named as references are written, after their module's prefix: `module.a.var.x`. A module call
 * is two nodes: `module.a`, which needs all that is in it, and `module.a.`, which all that is in it needs.
 * An attribute or a kind of nested block of a resource is a node too: `aws_vpc.a#tags`.
 */
export class Configuration {
  readonly resources = new Map<string, ResourceBlock>();
  private readonly managed = new Set<string>();
  private readonly needs = new Map<string, Set<string>>();
  private readonly texts = new Map<string, string>();
  private readonly expressions = new Map<string, { prefix: string; tokens: readonly HclToken[] }[]>();
  private readonly providerNames = new Map<string, string[]>();
  private readonly providers = new Set<string>();

  constructor(modules: ModuleSources) {
    for (const [path, files] of modules) {
      const prefix = path === '' ? '' : `module.${path.replaceAll('.', '.module.')}.`;
      for (const [name, source] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
        for (const block of outlineOf(name, source).blocks) this.addBlock(prefix, block);
      }
    }
    // In `module.a.web.url`, `web` may be a key of `for_each`, and so no output.
    for (const node of [...this.needs.values()].flatMap((needed) => [...needed])) {
      const call = OUTPUT_OF_CALL.exec(node)?.[1];
      if (call !== undefined && !this.needs.has(node)) this.link(node, call);
    }
  }

  /** Makes a resource depend on what its provider's configuration refers to. The plan tells which that is. */
  useProvider(resource: string, providerAddress: string): void {
    for (const node of this.nodesOfProvider(providerAddress)) this.link(resource, node);
  }

  /** Takes a provider's address as a state has it. */
  nodesOfProvider(address: string): string[] {
    const { module = '', source = '', alias } = parseProviderAddress(address) ?? {};
    return this.nodesOf({ modulePrefix: module && `${module}.`, source, alias });
  }

  /** For a resource whose provider no plan names. */
  useAnyProvider(resource: string): void {
    for (const node of this.providers) this.link(resource, node);
  }

  /** Every resource that this one, or any other node, depends on, directly or not, sorted. */
  dependenciesOf(resource: string): string[] {
    return [...this.reach([resource])].filter((node) => node !== resource && this.resources.has(node)).sort();
  }

  /** The resources that are created before they are destroyed, by their own setting or a dependant's. */
  createdBeforeDestroyed(): Set<string> {
    const declared = [...this.resources.values()].filter((block) => block.createBeforeDestroy);
    return this.reach(declared.map((block) => block.address));
  }

  /**
   * The text of an attribute's expression, and of each local, variable, output and data source behind it, by their
   * names. An action has the one attribute `block`.
   */
  definitionOf(resource: string, attribute: string): Map<string, string> {
    return this.definitionFrom([`${resource}#${attribute}`]);
  }

  /** The same for an output of the root module. */
  definitionOfOutput(name: string): Map<string, string> {
    return this.definitionFrom([`output.${name}#value`]);
  }

  /** The same for a provider's block or, without one, for all of them. */
  definitionOfProvider(provider?: ProviderUse): Map<string, string> {
    return this.definitionFrom(provider ? this.nodesOf(provider) : [...this.providers].sort());
  }

  /** The text of each block, local and module argument, without comments and spacing. */
  get sources(): Map<string, string> {
    return new Map([...this.texts].filter(([node]) => !node.includes('#')));
  }

  /** These nodes, and those whose definitions have one of them. A managed resource is part of no other's. */
  definedBy(nodes: Iterable<string>): Set<string> {
    const users = new Map<string, string[]>();
    for (const [user, needed] of this.needs)
      for (const node of needed) getOrAdd(users, node, () => []).push(user);
    const reached = new Set(nodes);
    for (const node of reached)
      if (!this.managed.has(node)) for (const user of users.get(node) ?? []) reached.add(user);
    return reached;
  }

  /** What the nodes of a definition take from outside the configuration. */
  inputsOf(nodes: Iterable<string>): Input[] {
    return [...nodes]
      .flatMap((node) => this.expressions.get(node) ?? [])
      .flatMap(({ prefix, tokens }) => inputsIn(prefix, tokens));
  }

  get files(): FileInput[] {
    return this.inputsOf(this.expressions.keys()).filter((input) => 'module' in input);
  }

  private nodesOf({ modulePrefix, source, alias = '' }: ProviderUse): string[] {
    const names = this.providerNames.get(modulePrefix + withoutHost(source)) ?? [
      parseProviderSource(withoutHost(source)).type,
    ];
    return names.map((name) => `${modulePrefix}provider.${name}.${alias}`);
  }

  private definitionFrom(nodes: readonly string[]): Map<string, string> {
    const reached = new Set(nodes);
    for (const node of reached) {
      for (const next of this.needs.get(node) ?? []) {
        if (!this.managed.has(next) && !next.endsWith('.')) reached.add(next);
      }
    }
    return new Map([...reached].map((node) => [node, this.texts.get(node) ?? '']));
  }

  private reach(from: readonly string[]): Set<string> {
    const reached = new Set(from);
    for (const node of reached) for (const next of this.needs.get(node) ?? []) reached.add(next);
    return reached;
  }

  private addBlock(prefix: string, block: OutlineBlock): void {
    const [label = ''] = block.labels;
    const kind = RESOURCE_PREFIXES.get(block.type);
    if (kind !== undefined) return this.addResource(prefix, prefix + kind + block.labels.join('.'), block);
    switch (block.type) {
      case 'locals':
        for (const [name, value] of block.attributes) this.addNode(prefix, `${prefix}local.${name}`, [value]);
        return;
      case 'variable':
        return this.addReferences(prefix, `${prefix}var.${label}`, [block.attributes.get('default') ?? []]);
      case 'output':
        this.addAttributes(prefix, `${prefix}output.${label}`, block);
        return this.addNode(prefix, `${prefix}output.${label}`, expressionsOf(block));
      case 'provider': {
        const node = `${prefix}provider.${label}.${textOf(block.attributes.get('alias'))}`;
        this.providers.add(node);
        return this.addNode(prefix, node, expressionsOf(block));
      }
      case 'action':
        return this.addReferences(
          prefix,
          `${prefix}action.${block.labels.join('.')}#block`,
          expressionsOf(block),
        );
      case 'import':
        return this.addReferences(prefix, IMPORTS_NODE, expressionsOf(block));
      case 'removed':
        return this.addAttributes(prefix, prefix + textOf(block.attributes.get('from')), block);
      case 'module':
        return this.addModuleCall(prefix, `${prefix}module.${label}`, block);
      case 'terraform':
        return this.addProviderNames(prefix, block);
    }
  }

  private addResource(prefix: string, address: string, block: OutlineBlock): void {
    this.addNode(prefix, address, expressionsOf(block));
    this.addAttributes(prefix, address, block);
    if (block.type === 'resource') this.managed.add(address);
    // An override file declares the same address again.
    const earlier = this.resources.get(address);
    const onCreate = (provisioner: OutlineBlock): boolean =>
      textOf(provisioner.attributes.get('when')) !== 'destroy';
    const createsFirst = (lifecycle: OutlineBlock): boolean =>
      textOf(lifecycle.attributes.get('create_before_destroy')) === 'true';
    this.resources.set(address, {
      address,
      provisioned: earlier?.provisioned === true || blocksAt(block, 'provisioner').some(onCreate),
      createBeforeDestroy:
        earlier?.createBeforeDestroy === true || blocksAt(block, 'lifecycle').some(createsFirst),
      providerKey: providerKeyOf(block.attributes.get('provider') ?? []) ?? earlier?.providerKey,
    });
  }

  private addAttributes(prefix: string, address: string, block: OutlineBlock): void {
    const add = (name: string | undefined, expressions: (readonly HclToken[])[]): void => {
      const node = `${address}#${name}`;
      this.addReferences(prefix, node, expressions);
      if (this.needs.get(node)?.has(`${prefix}each.value`)) this.link(node, `${address}#for_each`);
    };
    for (const [name, value] of block.attributes) add(name, [value]);
    for (const inner of block.blocks)
      add(inner.type === 'dynamic' ? inner.labels[0] : inner.type, expressionsOf(inner));
  }

  private addModuleCall(prefix: string, call: string, block: OutlineBlock): void {
    this.addNode(prefix, call, []);
    this.link(`${call}.`, prefix);
    for (const [name, value] of block.attributes) {
      const node = MODULE_META_ARGUMENTS.has(name) ? `${call}.` : `${call}.var.${name}`;
      this.link(call, node);
      this.addReferences(prefix, node, [value]);
      if (name === 'for_each') this.addReferences(prefix, `${call}#for_each`, [value]);
      else if (this.needs.get(node)?.has(`${prefix}each.value`)) this.link(node, `${call}#for_each`);
    }
  }

  private addProviderNames(prefix: string, block: OutlineBlock): void {
    for (const [name, tokens] of blocksAt(block, 'required_providers').flatMap((list) => [
      ...list.attributes,
    ])) {
      const source = tokens.find((token) => token.kind === 'string' && token.text.includes('/'));
      if (source) getOrAdd(this.providerNames, prefix + withoutHost(source.text), () => []).push(name);
    }
  }

  private addNode(prefix: string, node: string, expressions: readonly (readonly HclToken[])[]): void {
    if (prefix !== '') {
      this.link(node, prefix);
      this.link(prefix.slice(0, -1), node);
    }
    this.addReferences(prefix, node, expressions);
  }

  private addReferences(prefix: string, node: string, expressions: readonly (readonly HclToken[])[]): void {
    const tokens = expressions.flat().filter(({ kind }) => kind !== 'newline');
    const text = tokens.map((token) => `${token.literal ?? ''}${token.kind} ${token.text}\n`).join('');
    this.texts.set(node, (this.texts.get(node) ?? '') + text);
    getOrAdd(this.expressions, node, () => []).push({ prefix, tokens });
    for (const names of expressions.flatMap(traversalsIn)) this.link(node, prefix + referencedNode(names));
  }

  private link(node: string, needed: string): void {
    const needs = this.needs.get(node) ?? new Set();
    this.needs.set(node, needs.add(needed));
  }
}

function referencedNode(names: readonly string[]): string {
  const [first, second, third] = names;
  if (first === 'module' && third !== undefined) return `module.${second}.output.${third}`;
  if (first === 'resource') return `${second}.${third}`;
  return names.slice(0, first === 'data' || first === 'ephemeral' ? 3 : 2).join('.');
}
