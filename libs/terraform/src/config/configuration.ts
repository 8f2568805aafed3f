import { parseProviderSource, withoutHost } from '../addresses/provider.js';
import type { HclToken } from './hcl-tokens.js';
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

const textOf = (tokens: readonly HclToken[] | undefined): string =>
  (tokens ?? []).map((token) => token.text).join('');

function providerKeyOf(tokens: readonly HclToken[]): ResourceBlock['providerKey'] {
  if (textOf(tokens).endsWith('[each.key]')) return 'each.key';
  const [open, key] = tokens.slice(-3);
  return open?.text === '[' && key?.kind === 'string' ? { literal: key.text } : undefined;
}

function expressionsOf(block: OutlineBlock): (readonly HclToken[])[] {
  return [...block.attributes.values(), ...block.blocks.flatMap(expressionsOf)];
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
  private readonly needs = new Map<string, Set<string>>();
  private readonly texts = new Map<string, string>();
  private readonly providerNames = new Map<string, string>();

  constructor(modules: ModuleSources) {
    for (const [path, files] of modules) {
      const prefix = path === '' ? '' : `module.${path.replaceAll('.', '.module.')}.`;
      for (const [name, source] of files) {
        for (const block of outlineOf(name, source).blocks) this.addBlock(prefix, block);
      }
    }
  }

  /** Makes a resource depend on what its provider's configuration refers to. The plan tells which that is. */
  useProvider(resource: string, provider: { modulePrefix: string; source: string; alias?: string }): void {
    const source = withoutHost(provider.source);
    const name = this.providerNames.get(provider.modulePrefix + source) ?? parseProviderSource(source).type;
    this.link(resource, `${provider.modulePrefix}provider.${name}.${provider.alias ?? ''}`);
  }

  /** Every resource that this one depends on, directly or not, sorted. */
  dependenciesOf(resource: string): string[] {
    return [...this.reach([resource])].filter((node) => node !== resource && this.resources.has(node)).sort();
  }

  /** The resources that are created before they are destroyed, by their own setting or a dependant's. */
  createdBeforeDestroyed(): Set<string> {
    const declared = [...this.resources.values()].filter((block) => block.createBeforeDestroy);
    return this.reach(declared.map((block) => block.address));
  }

  /** The text of an attribute's expression, and of each local, variable and output behind it, by their names. */
  definitionOf(resource: string, attribute: string): Map<string, string> {
    const reached = new Set([`${resource}#${attribute}`]);
    for (const node of reached) {
      for (const next of this.needs.get(node) ?? []) {
        if (!this.resources.has(next) && !next.endsWith('.')) reached.add(next);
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
      case 'output':
        return this.addNode(prefix, `${prefix}output.${label}`, expressionsOf(block));
      case 'provider': {
        const alias = textOf(block.attributes.get('alias'));
        return this.addNode(prefix, `${prefix}provider.${label}.${alias}`, expressionsOf(block));
      }
      case 'module':
        return this.addModuleCall(prefix, `${prefix}module.${label}`, block);
      case 'terraform':
        return this.addProviderNames(prefix, block);
    }
  }

  private addResource(prefix: string, address: string, block: OutlineBlock): void {
    this.addNode(prefix, address, expressionsOf(block));
    this.addAttributes(prefix, address, block);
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
    }
  }

  private addProviderNames(prefix: string, block: OutlineBlock): void {
    for (const [name, tokens] of blocksAt(block, 'required_providers').flatMap((list) => [
      ...list.attributes,
    ])) {
      const source = tokens.find((token) => token.kind === 'string' && token.text.includes('/'));
      if (source) this.providerNames.set(prefix + withoutHost(source.text), name);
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
