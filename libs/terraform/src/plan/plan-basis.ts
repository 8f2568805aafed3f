import { getOrAdd, groupBy } from '#core';
import { withoutKeys } from '../addresses/address.js';
import { Configuration, IMPORTS_NODE } from '../config/configuration.js';
import { readRelations } from '../state/read-object.js';
import { objectName, type ReadableState } from '../state/scanned-state.js';
import type { PlanFile } from './plan-file.js';
import { isChange, type Plan } from './plan.js';

/** Such a data source is read again in every apply, and nothing but its own check can use it. */
const IN_CHECK_BLOCK = 'read_because_check_nested';

function dependenciesIn(state: ReadableState): (name: string) => string[] {
  const entries = new Map(state.entries.map((entry) => [objectName(entry), entry]));
  return (name) => {
    const entry = entries.get(name);
    return entry ? readRelations(state, entry).dependencies : [];
  };
}

/**
 * The objects that a plan rests on: those that it changes, and all that its changes depend on. As in the engine's own
 * graph, a dependency is a whole resource, with every instance of it and of its modules.
 */
export class PlanBasis {
  readonly configuration: Configuration;
  private readonly entries: ReadableState['entries'];
  private readonly instances = new Set<string>();
  private readonly resources = new Set<string>();
  private readonly followed = new Set<string>();
  private readonly blocks = new Map<string, string>();

  /** Begins with the changes to objects, which are known without the plan's JSON. Scan `prior` beside `previous`. */
  constructor(file: PlanFile, states: { readonly previous: ReadableState; readonly prior: ReadableState }) {
    const { changes } = file;
    this.entries = states.prior.entries;
    this.configuration = new Configuration(file.modules);
    for (const { address, provider } of [...changes, ...states.prior.entries])
      this.configuration.useProvider(this.blockOf(address), provider);
    for (const block of this.configuration.resources.keys())
      if (/(^|\.)ephemeral\./.test(block)) this.configuration.useAnyProvider(block);

    const [before, now] = [dependenciesIn(states.previous), dependenciesIn(states.prior)];
    const providerBefore = new Map(
      states.previous.entries.map(({ address, provider }) => [address, provider]),
    );
    const rewritten = new Set(
      this.entries.filter(({ previousStart }) => previousStart === undefined).map(objectName),
    );
    for (const change of changes) {
      const { address, deposed, movedFrom = address } = change;
      const stored = (): string[] =>
        [...new Set([address, movedFrom])].flatMap((at) => before(objectName({ address: at, deposed })));
      // An edit that brings a new dependency may look like no change only because that one's values are stale.
      const isRewired = (): boolean =>
        rewritten.has(objectName(change)) && hasMore(now(objectName(change)), stored());
      // Only the state has the key of a provider with `for_each`.
      const isHandedOver =
        providerBefore.get(address)?.replace(/(?<=\]\.[^[]+)\[.*/s, '') !== change.provider;
      if (
        isManaged(this.blockOf(address)) &&
        (change.acts || movedFrom !== address || isHandedOver || isRewired())
      )
        this.addInstance(address, [...stored(), ...now(objectName(change))]);
    }
  }

  includes(address: string): boolean {
    return this.instances.has(address) || this.resources.has(this.blockOf(address));
  }

  /** Adds what only the JSON tells: outputs, imports, and data sources that wait for the apply. */
  addRestOf({ changes, outputs }: Plan): void {
    for (const { address, action, reason, importing } of changes) {
      if (importing) this.follow(IMPORTS_NODE);
      if (importing || (action === 'read' && reason !== IN_CHECK_BLOCK)) this.addInstance(address);
    }
    for (const { name } of outputs.filter(isChange)) this.follow(`output.${name}`);
  }

  /**
   * Stale values can make an edit look like no change. So this adds what each edited definition depends on, a resource
   * whose own edit has shown nothing, and every object of a provider that was edited.
   */
  addEdits(edited: ReadonlySet<string>): void {
    const { configuration } = this;
    const changed = new Set([...this.instances].map((address) => this.blockOf(address)));
    const affected = configuration.definedBy(edited);
    for (const node of affected) {
      if (configuration.resources.has(node) ? isManaged(node) : node.startsWith('output.')) this.follow(node);
      if (edited.has(node) && !changed.has(node)) this.resources.add(node);
    }
    for (const [provider, objects] of groupBy(this.entries, (entry) => entry.provider)) {
      if (!configuration.nodesOfProvider(provider).some((node) => affected.has(node))) continue;
      for (const { address } of objects) this.addInstance(address);
    }
  }

  addInstance(address: string, storedDependencies: readonly string[] = []): void {
    this.instances.add(address);
    this.follow(this.blockOf(address));
    for (const resource of storedDependencies) this.addResource(resource);
  }

  /** Takes an address without modules, as a diagnostic has it, and adds each resource that it may mean. */
  addResourcesNamed(name: string): void {
    for (const block of this.configuration.resources.keys())
      if (`.${block}`.endsWith(`.${name}`)) this.addResource(block);
  }

  private addResource(block: string): void {
    this.resources.add(block);
    this.follow(block);
  }

  private follow(node: string): void {
    if (this.followed.has(node)) return;
    this.followed.add(node);
    for (const resource of this.configuration.dependenciesOf(node)) this.resources.add(resource);
  }

  private blockOf(address: string): string {
    return getOrAdd(this.blocks, address, () => withoutKeys(address));
  }
}

function hasMore(dependencies: readonly string[], earlier: readonly string[]): boolean {
  return dependencies.some((one) => !earlier.includes(one));
}

function isManaged(block: string): boolean {
  return !/^(module\.[^.]+\.)*(data|ephemeral)\./.test(block);
}
