import { hash } from 'node:crypto';
import { isJsonObject, type JsonValue } from '#core';
import { parseAddress, readEntry, type ReadableState } from '#terraform';

/** An object that exists before the engine starts. */
export interface KnownObject {
  readonly address: string;
  readonly deposed?: string | undefined;
  readonly type: string;
  /** As a state file or a plan's JSON holds them. */
  readonly attributes: JsonValue;
}

export interface ManagedObject extends KnownObject {
  readonly tainted: boolean;
  readonly provider: string;
}

export function managedObjects(state: ReadableState): ManagedObject[] {
  return state.entries.flatMap((entry) => {
    const { address, deposed, tainted, provider } = entry;
    const { mode, type } = parseAddress(address);
    if (mode !== 'managed') return [];
    return [{ address, deposed, tainted, provider, type, attributes: readEntry(state, entry).attributes }];
  });
}

function collectFacts(value: JsonValue | undefined, path: string, facts: string[]): void {
  if (Array.isArray(value)) {
    for (const item of value) collectFacts(item, path, facts);
  } else if (isJsonObject(value)) {
    const keys = Object.keys(value);
    if (keys.length === 2 && 'type' in value && 'value' in value) collectFacts(value.value, path, facts);
    else for (const key of keys) collectFacts(value[key], `${path}.${key}`, facts);
  } else if (value !== null && value !== undefined) {
    facts.push(`${path}=${String(value)}`);
  }
}

/**
 * Equal for two copies of an object, whatever the engine does to it between calls: it reorders sets, turns
 * null into empty and wraps dynamic values. Objects that differ only in such ways count as look-alikes.
 */
export function contentKey(type: string, attributes: JsonValue): string {
  const facts: string[] = [];
  collectFacts(attributes, '', facts);
  return hash('sha256', `${type}\n${facts.sort().join('\n').normalize()}`, 'base64');
}
