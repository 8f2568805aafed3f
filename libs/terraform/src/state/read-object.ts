import { isJsonObject, parseJson, type JsonObject, type JsonValue } from '#core';
import { parseAddress } from '../addresses/address.js';
import { JsonCursor } from '../json-cursor.js';
import type { FieldPath } from '../values/field-path.js';
import { childAt, valueAt } from '../values/walk.js';
import { expandFlatAttributes } from './flat-attributes.js';
import { legacyObjects } from './scan-v3.js';
import type { ReadableState, StateEntry } from './scanned-state.js';
import { readSensitivePaths } from './sensitive-marks.js';

export interface Relations {
  /** Whole resources, without module or instance keys. Old states also name whole modules. */
  readonly dependencies: string[];
  readonly createBeforeDestroy: boolean;
}

export interface StateObject extends Relations {
  readonly attributes: JsonObject;
  readonly sensitivePaths: FieldPath[];
  readonly schemaVersion: number;
}

export interface ObjectPlace {
  readonly formatVersion: 3 | 4;
  readonly address: string;
  readonly deposed?: string;
}

const RELATION_FIELDS = new Set(['dependencies', 'depends_on', 'create_before_destroy']);
const PRIMITIVE_TYPES = new Set<JsonValue | undefined>(['string', 'number', 'bool', 'dynamic']);
const COLLECTION_TYPES = new Set<JsonValue | undefined>(['list', 'set', 'map', 'object', 'tuple']);

/** Reads the span of an entry that `scanState` found. */
export function readObject(span: Buffer, where: ObjectPlace): StateObject {
  const stored = parseJson(span.toString());
  const relations = relationsOf(stored, where.address);
  if (where.formatVersion === 3) return { ...readLegacyObject(stored, where.deposed), ...relations };

  const nested = childAt(stored, 'attributes');
  const attributes = isJsonObject(nested) ? unwrapMembers(nested) : flatAttributes(stored, 'attributes_flat');
  return {
    attributes,
    sensitivePaths: readSensitivePaths(childAt(stored, 'sensitive_attributes'), attributes),
    ...relations,
    schemaVersion: versionOf(childAt(stored, 'schema_version')),
  };
}

export function readEntry({ bytes, formatVersion }: ReadableState, entry: StateEntry): StateObject {
  const { address, deposed, start, end } = entry;
  return readObject(bytes.subarray(start, end), { formatVersion, address, deposed });
}

/** Cheaper than `readEntry`, as the attributes are passed over. */
export function readRelations({ bytes }: ReadableState, entry: StateEntry): Relations {
  const stored: JsonObject = {};
  const cursor = new JsonCursor(bytes, Infinity, entry.start);
  cursor.readMembers((key) => {
    if (RELATION_FIELDS.has(key)) stored[key] = JSON.parse(cursor.readText()) as JsonValue;
    else cursor.skipValue();
  });
  return relationsOf(stored, entry.address);
}

function relationsOf(stored: JsonValue, address: string): Relations {
  const legacy = textsOf(childAt(stored, 'depends_on')).map((name) => upgrade(name, address));
  return {
    dependencies: [...new Set([...textsOf(childAt(stored, 'dependencies')), ...legacy])],
    createBeforeDestroy: childAt(stored, 'create_before_destroy') === true,
  };
}

export function readOutput(span: Buffer): { value: JsonValue; sensitive: boolean } {
  const stored = parseJson(span.toString());
  const sensitive = childAt(stored, 'sensitive') ?? false;
  return { value: childAt(stored, 'value') ?? null, sensitive: sensitive !== false };
}

function readLegacyObject(entry: JsonValue, deposed: string | undefined): Omit<StateObject, keyof Relations> {
  const object = legacyObjects(entry).find((candidate) => candidate.deposed === deposed)?.object ?? {};
  const attributes = flatAttributes(object, 'attributes');
  return {
    attributes: object.id ? { id: object.id, ...attributes } : attributes,
    sensitivePaths: [],
    schemaVersion: versionOf(valueAt(object, ['meta', 'schema_version'])),
  };
}

function flatAttributes(stored: JsonValue, field: string): JsonObject {
  const flat = childAt(stored, field);
  return isJsonObject(flat) ? expandFlatAttributes(flat) : {};
}

function versionOf(value: JsonValue | undefined): number {
  return (typeof value === 'number' || typeof value === 'string' ? Number(value) : 0) || 0;
}

function textsOf(list: JsonValue | undefined): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}

/** `depends_on` was relative to the module, and could name an instance or a module's output. */
function upgrade(dependency: string, dependant: string): string {
  const names = dependency.replace(/\[.*/s, '').split('.');
  const prefix = parseAddress(dependant).module.flatMap(({ name }) => ['module', name]);
  return [...prefix, ...names.slice(0, names[0] === 'data' ? 3 : 2)].join('.');
}

/** Changes the freshly parsed value in place, which is much cheaper than copying it. */
function unwrapMembers(object: JsonObject): JsonObject {
  for (const key of Object.keys(object)) {
    const member = object[key];
    if (typeof member === 'object' && member !== null) object[key] = unwrap(member);
  }
  return object;
}

function unwrap(value: JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map(unwrap);
  if (!isJsonObject(value)) return value;
  return isDynamicWrapper(value) ? unwrap(value.value ?? null) : unwrapMembers(value);
}

/** The engine writes a wrapper's `value` before its `type`, and the keys of every real object sorted. */
function isDynamicWrapper(object: JsonObject): boolean {
  const { type } = object;
  const isType = Array.isArray(type) ? COLLECTION_TYPES.has(type[0]) : PRIMITIVE_TYPES.has(type);
  return isType && Object.keys(object).join() === 'value,type';
}
