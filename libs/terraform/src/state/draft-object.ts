import { parseJson, type JsonObject } from '#core';
import type { ReadableState, StateEntry } from './scanned-state.js';

/** One object of a state. `instance` is its entry in a file of format 4, without its key and provider. */
export interface DraftObject {
  readonly provider: string;
  readonly instance: JsonObject;
}

/** An object that still has its bytes in a file, apart from its taint. It is parsed only when it is read. */
export class StoredObject implements DraftObject {
  readonly provider: string;
  private parsed: JsonObject | undefined;

  constructor(
    readonly state: ReadableState,
    readonly entry: StateEntry,
    readonly tainted = entry.tainted,
  ) {
    this.provider = entry.provider;
  }

  get instance(): JsonObject {
    if (this.parsed) return this.parsed;
    const stored = parseJson(this.state.bytes.toString('utf8', this.entry.start, this.entry.end));
    const { index_key: _key, provider: _provider, status: _status, ...rest } = stored as JsonObject;
    return (this.parsed = this.tainted ? { status: 'tainted', ...rest } : rest);
  }
}

export function deposedKey(object: DraftObject): string | undefined {
  const key = object instanceof StoredObject ? object.entry.deposed : object.instance.deposed;
  return typeof key === 'string' ? key : undefined;
}

export function isTainted(object: DraftObject): boolean {
  return object instanceof StoredObject ? object.tainted : object.instance.status === 'tainted';
}

export function withDeposedKey({ provider, instance }: DraftObject, key: string | undefined): DraftObject {
  const { deposed: _, ...rest } = instance;
  return { provider, instance: key === undefined ? rest : { deposed: key, ...rest } };
}

export function withTaint(object: DraftObject, tainted = true): DraftObject {
  if (object instanceof StoredObject) return new StoredObject(object.state, object.entry, tainted);
  const { status: _, ...rest } = object.instance;
  return { provider: object.provider, instance: tainted ? { status: 'tainted', ...rest } : rest };
}
