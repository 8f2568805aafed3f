import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, LedgerError, parseJson, stringifyJson, type JsonObject, type JsonValue } from '#core';
import {
  compareAddresses,
  parseAddress,
  parseModulePath,
  printAddress,
  printModulePath,
  type Address,
} from '../addresses/address.js';
import { canonicalJson } from '../values/canonical.js';
import { escapeAsEngine } from '../values/escape.js';
import { childAt } from '../values/field-path.js';
import { identifyingId } from './find-moves.js';

/** One object of a state. `instance` is its entry in the file, without its key and provider. */
export interface DraftObject {
  readonly provider: string;
  readonly instance: JsonObject;
}

const asObjects = (value: JsonValue | undefined): JsonObject[] =>
  Array.isArray(value) ? value.filter(isJsonObject) : [];
const asText = (value: JsonValue | undefined): string | undefined =>
  typeof value === 'string' ? value : undefined;

export const deposedKey = (object: DraftObject): string | undefined => asText(object.instance.deposed);
export const isTainted = (object: DraftObject): boolean => object.instance.status === 'tainted';
export const idOf = (attributes: JsonValue | undefined): string | undefined =>
  asText(childAt(attributes, 'id'));

export function withDeposedKey({ provider, instance }: DraftObject, key: string | undefined): DraftObject {
  const { deposed: _, ...rest } = instance;
  return { provider, instance: key === undefined ? rest : { deposed: key, ...rest } };
}

export function withTaint({ provider, instance }: DraftObject): DraftObject {
  return { provider, instance: { status: 'tainted', ...instance } };
}

/** A provider lists a set's items in its own order and the engine in another, so order is left out. */
function unordered(value: JsonValue | undefined): string {
  if (Array.isArray(value)) return `[${value.map(unordered).sort().join()}]`;
  if (!isJsonObject(value)) return canonicalJson(value);
  const members = Object.entries(value).map(
    ([name, member]) => `${JSON.stringify(name)}:${unordered(member)}`,
  );
  return `{${members.sort().join()}}`;
}

export function sameAttributes(a: JsonValue | undefined, b: JsonValue | undefined): boolean {
  return isDeepStrictEqual(a, b) || unordered(a) === unordered(b);
}

/** A refresh may have changed an object since, so its id tells where it has one. */
export function isSameObject(a: DraftObject, b: DraftObject | undefined): boolean {
  if (!b) return false;
  const id = identifyingId(idOf(a.instance.attributes));
  return id === undefined
    ? sameAttributes(a.instance.attributes, b.instance.attributes)
    : id === idOf(b.instance.attributes);
}

/** A state of format 4, parsed so that its objects can be replaced. */
export class StateDraft {
  private constructor(
    /** Everything in the file but its resources. */
    readonly top: JsonObject,
    private readonly objects: Map<string, readonly DraftObject[]>,
    private readonly indent: string,
  ) {}

  static parse(bytes: Buffer): StateDraft {
    const text = bytes.toString();
    const top = parseState(text);
    const draft = new StateDraft({ ...top, resources: [] }, new Map(), /^\{\r?\n/.test(text) ? '  ' : '');
    for (const resource of asObjects(top.resources)) {
      for (const { index_key: key, provider, ...instance } of asObjects(resource.instances)) {
        const address = printAddress({
          module: parseModulePath(asText(resource.module) ?? ''),
          mode: resource.mode === 'data' ? 'data' : 'managed',
          type: asText(resource.type) ?? '',
          name: asText(resource.name) ?? '',
          key: typeof key === 'number' ? key : asText(key),
        });
        const object = { provider: asText(provider ?? resource.provider) ?? '', instance };
        draft.set(address, [...draft.at(address), object]);
      }
    }
    return draft;
  }

  copy(top: JsonObject = {}): StateDraft {
    return new StateDraft({ ...this.top, ...top }, new Map(this.objects), this.indent);
  }

  addresses(): string[] {
    return [...this.objects.keys()];
  }

  /** The current object and the deposed ones. */
  at(address: string): readonly DraftObject[] {
    return this.objects.get(address) ?? [];
  }

  find(address: string, deposed?: string): DraftObject | undefined {
    return this.at(address).find((object) => deposedKey(object) === deposed);
  }

  set(address: string, objects: readonly DraftObject[]): void {
    if (objects.length > 0) this.objects.set(address, objects);
    else this.objects.delete(address);
  }

  /** Takes the place of the object with the same deposed key, or with none. */
  put(address: string, object: DraftObject): void {
    const others = this.at(address).filter((other) => deposedKey(other) !== deposedKey(object));
    const byKey = (a: DraftObject, b: DraftObject): number =>
      (deposedKey(a) ?? '') < (deposedKey(b) ?? '') ? -1 : 1;
    this.set(address, [...others, object].sort(byKey));
  }

  remove(address: string, object: DraftObject): void {
    this.set(
      address,
      this.at(address).filter((other) => other !== object),
    );
  }

  /** Written as the engine that wrote the original would, so that unchanged objects keep their bytes. */
  toBytes(): Buffer {
    const text = stringifyJson({ ...this.top, resources: this.resources() }, this.indent);
    return Buffer.from(`${escapeAsEngine(text)}\n`);
  }

  private resources(): JsonObject[] {
    const sorted = [...this.objects]
      .map(([text, objects]) => ({ address: parseAddress(text), objects }))
      .sort((a, b) => compareAddresses(a.address, b.address));
    const groups = new Map<string, { address: Address; objects: DraftObject[] }>();
    for (const { address, objects } of sorted) {
      const name = printAddress({ ...address, key: undefined });
      const group = groups.get(name) ?? { address, objects: [] };
      const key: JsonObject = address.key === undefined ? {} : { index_key: address.key };
      group.objects.push(
        ...objects.map((object) => ({ ...object, instance: { ...key, ...object.instance } })),
      );
      groups.set(name, group);
    }
    return [...groups.values()].map(({ address, objects }) => resourceEntry(address, objects));
  }
}

function resourceEntry({ module, mode, type, name }: Address, objects: readonly DraftObject[]): JsonObject {
  const head = { ...(module.length > 0 && { module: printModulePath(module) }), mode, type, name };
  // Only a provider with for_each, whose address ends in a key after its alias, is named by each instance.
  if (objects.some(({ provider }) => /\]\.[^.[]+\[/.test(provider))) {
    return { ...head, instances: objects.map(({ provider, instance }) => ({ ...instance, provider })) };
  }
  return {
    ...head,
    provider: objects[0]?.provider ?? '',
    instances: objects.map(({ instance }) => instance),
  };
}

function parseState(text: string): JsonObject {
  try {
    const top = parseJson(text);
    if (isJsonObject(top) && top.version === 4) return top;
  } catch {
    // Reported below.
  }
  throw new LedgerError('conflict', 'unrecoverable_state', 'The state is encrypted, or is not of format 4.', {
    remedy: 'Import by hand what "tfledger run" lists, then use "tfledger recover --dismiss".',
  });
}
