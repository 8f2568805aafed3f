import {
  getOrAdd,
  jsonEqual,
  LedgerError,
  parseJson,
  stringifyJson,
  type JsonObject,
  type JsonValue,
} from '#core';
import {
  compareAddresses,
  parseAddress,
  printAddress,
  printModulePath,
  type Address,
} from '../addresses/address.js';
import { parseProviderAddress } from '../addresses/provider.js';
import { applySplices, JsonContainer, type Child, type Splice } from '../json-splice.js';
import { escapeAsEngine } from '../values/escape.js';
import { StoredObject, type DraftObject } from './draft-object.js';
import type { ReadableState } from './scanned-state.js';

type Objects = ReadonlyMap<string, readonly DraftObject[]>;

interface Resource {
  readonly address: Address;
  readonly objects: DraftObject[];
}

/** The fields with which the engine begins a file, in its order. */
const FIRST_FIELDS = ['version', 'terraform_version', 'serial', 'lineage'];

const resourceOf = (address: Address): string => printAddress({ ...address, key: undefined });

/**
 * Writes a draft as splices into the file that it was read from. A taint and a removal change only their own
 * bytes. A resource that gains an object, or has one replaced, is written anew, as the file's engine would.
 */
export class StateWriter {
  private root: JsonContainer | undefined;

  constructor(private readonly state: ReadableState) {}

  storedFields(): JsonObject {
    const fields = this.file.children.filter(({ key }) => key !== 'resources');
    return Object.fromEntries(fields.map((field) => [field.key ?? '', this.valueOf(field)]));
  }

  write(fields: JsonObject, objects: Objects): Buffer {
    const isInPlace = (address: string, object: DraftObject): object is StoredObject =>
      object instanceof StoredObject && object.state === this.state && object.entry.address === address;
    const changed = [...objects].filter(([address, held]) => !held.every((one) => isInPlace(address, one)));
    const rewritten = new Set(changed.map(([address]) => resourceOf(parseAddress(address))));
    const isRewritten = (address: string): boolean =>
      rewritten.size > 0 && rewritten.has(resourceOf(parseAddress(address)));
    const [kept, anew] = [new Array<StoredObject>(), new Map<string, readonly DraftObject[]>()];
    for (const [address, held] of objects) {
      if (isRewritten(address)) anew.set(address, held);
      else kept.push(...held.filter((object) => isInPlace(address, object)));
    }
    return applySplices(this.state.bytes, [
      ...Object.entries(fields).flatMap(([name, value]) => this.setField(name, value)),
      ...kept.flatMap((object) => (object.tainted === object.entry.tainted ? [] : this.setTaint(object))),
      ...(kept.length < this.state.entries.length || anew.size > 0
        ? this.setResources(new Set(kept.map(({ entry }) => entry.start)), byResource(anew))
        : []),
    ]);
  }

  private get file(): JsonContainer {
    return (this.root ??= new JsonContainer(this.state.bytes, 0));
  }

  private setField(name: string, value: JsonValue): Splice[] {
    const stored = this.file.children.find(({ key }) => key === name);
    if (stored && name !== 'resources' && jsonEqual(this.valueOf(stored), value)) return [];
    const position = FIRST_FIELDS.indexOf(name);
    return this.file.set(
      name,
      this.print(value, 1),
      position < 0 ? FIRST_FIELDS : FIRST_FIELDS.slice(0, position),
    );
  }

  private setTaint({ entry, tainted }: StoredObject): Splice[] {
    const object = new JsonContainer(this.state.bytes, entry.start);
    if (this.state.formatVersion === 3)
      return object.member('primary')?.set('tainted', String(tainted)) ?? [];
    return tainted
      ? object.set('status', '"tainted"', ['index_key'])
      : object.replaceChildren(object.children.filter(({ key }) => key !== 'status'));
  }

  /** `kept` holds the offsets of the instances that stay. A resource goes with its last one, as in the engine. */
  private setResources(kept: ReadonlySet<number>, added: readonly Resource[]): Splice[] {
    const { bytes, entries, formatVersion } = this.state;
    if (formatVersion === 3) {
      throw new LedgerError(
        'conflict',
        'legacy_state',
        'Objects cannot be removed from a state in format 3.',
        {
          remedy: 'Use "terraform state rm", which also upgrades the state to format 4.',
        },
      );
    }
    const resources = kept.size > 0 ? this.file.member('resources') : undefined;
    if (!resources) return this.setField('resources', added.map(resourceEntry));

    const [next, inner]: [(Child | string)[], Splice[][]] = [[], []];
    let [entriesSeen, addedSeen] = [0, 0];
    const addBefore = (address: Address | undefined): void => {
      for (let resource; (resource = added[addedSeen]); addedSeen++) {
        if (address && fileOrder(address, resource.address) < 0) return;
        next.push(this.print(resourceEntry(resource), 2));
      }
    };
    for (const child of resources.children) {
      const first = entriesSeen;
      while ((entries[entriesSeen]?.start ?? Infinity) < child.end) entriesSeen++;
      const staying = entries.slice(first, entriesSeen).filter(({ start }) => kept.has(start));
      // A resource that was empty all along is left alone, unless a new one might repeat it.
      if (staying.length === 0 && (entriesSeen > first || added.length > 0)) continue;
      if (staying[0] && added.length > 0) addBefore(parseAddress(staying[0].address));
      next.push(child);
      if (staying.length === entriesSeen - first) continue;
      const instances = new JsonContainer(bytes, child.start).member('instances');
      inner.push(instances?.replaceChildren(instances.children.filter(({ start }) => kept.has(start))) ?? []);
    }
    addBefore(undefined);
    return [...inner.flat(), ...resources.replaceChildren(next)];
  }

  private valueOf({ valueStart, end }: Child): JsonValue {
    return parseJson(this.state.bytes.toString('utf8', valueStart, end));
  }

  /** Terraform indents a state, and OpenTofu does not. */
  private print(value: JsonValue, depth: number): string {
    const indent = /^\{\r?\n/.test(this.state.bytes.toString('latin1', 0, 3)) ? '  ' : '';
    return escapeAsEngine(stringifyJson(value, indent)).replaceAll('\n', `\n${indent.repeat(depth)}`);
  }
}

/** In a file the engine sorts modules as text, which it does not in a listing. */
function fileOrder(a: Address, b: Address): number {
  const byModule = Buffer.compare(
    Buffer.from(printModulePath(a.module)),
    Buffer.from(printModulePath(b.module)),
  );
  return byModule || compareAddresses(a, b);
}

/** Sorted, and with each instance's key. */
function byResource(instances: Objects): Resource[] {
  const sorted = [...instances]
    .map(([text, objects]) => ({ address: parseAddress(text), objects }))
    .sort((a, b) => compareAddresses(a.address, b.address));
  const resources = new Map<string, Resource>();
  for (const { address, objects } of sorted) {
    const resource = getOrAdd(resources, resourceOf(address), () => ({ address, objects: [] }));
    const key: JsonObject = address.key === undefined ? {} : { index_key: address.key };
    for (const { provider, instance } of objects)
      resource.objects.push({ provider, instance: { ...key, ...instance } });
  }
  return [...resources.values()].sort((a, b) => fileOrder(a.address, b.address));
}

function resourceEntry({ address: { module, mode, type, name }, objects }: Resource): JsonObject {
  const head = { ...(module.length > 0 && { module: printModulePath(module) }), mode, type, name };
  // Each instance names its own provider only where that has for_each.
  if (objects.some(({ provider }) => parseProviderAddress(provider)?.instance))
    return { ...head, instances: objects.map(({ provider, instance }) => ({ ...instance, provider })) };
  return {
    ...head,
    provider: objects[0]?.provider ?? '',
    instances: objects.map(({ instance }) => instance),
  };
}
