import {
  isJsonObject,
  jsonNumber,
  LedgerError,
  mapValues,
  parseJson,
  type ExactNumber,
  type JsonLeaf,
  type JsonValue,
} from '#core';

/** A type as the engine writes it in JSON. */
export type ValueType =
  | 'string'
  | 'number'
  | 'bool'
  | 'dynamic'
  | readonly ['list' | 'set' | 'map', ValueType]
  | readonly ['tuple', readonly ValueType[]]
  | readonly ['object', Readonly<Record<string, ValueType>>];

/** A value that is known only after apply. */
export class Unknown {
  /** `refinements` is what the engine knows already (not null, a prefix), kept only to be sent on. */
  constructor(readonly refinements?: Uint8Array) {}
}

/** A value where the schema says `dynamic`: it brings its own type. */
export class Typed {
  constructor(
    readonly type: ValueType,
    readonly value: PluginValue,
  ) {}
}

export type PluginValue = JsonLeaf | Unknown | Typed | PluginValue[] | PluginObject;

/** An object or a map. As with JSON objects, `__proto__` is an own property. */
export interface PluginObject {
  [key: string]: PluginValue;
}

export const MAX_VALUE_DEPTH = 200;

export function malformedValue(reason: string): LedgerError {
  return new LedgerError('invalid', 'malformed_value', `A provider value cannot be read: ${reason}.`);
}

export function isPluginObject(value: unknown): value is PluginObject {
  return isJsonObject(value) && !(value instanceof Unknown || value instanceof Typed);
}

/** The value itself, without the type that a dynamic attribute wraps around it. */
export function untyped(value: PluginValue): Exclude<PluginValue, Typed> {
  return value instanceof Typed ? untyped(value.value) : value;
}

/** Maps the items of a list or the members of an object; anything else is returned as it is. */
export function mapChildren(
  value: PluginValue,
  change: (child: PluginValue, key: string | number) => PluginValue,
): PluginValue {
  if (Array.isArray(value)) return value.map(change);
  return isPluginObject(value) ? mapValues(value, change) : value;
}

export function leavesOf(value: PluginValue): (JsonLeaf | Unknown)[] {
  const plain = untyped(value);
  if (Array.isArray(plain)) return plain.flatMap(leavesOf);
  return isPluginObject(plain) ? Object.values(plain).flatMap(leavesOf) : [plain];
}

/** The JSON that a state file holds for the value. Like the engine, it saves an unknown value as null. */
export function toStateJson(value: PluginValue): JsonValue {
  if (value instanceof Unknown) return null;
  if (value instanceof Typed) return { value: toStateJson(value.value), type: value.type as JsonValue };
  return mapChildren(value, toStateJson) as JsonValue;
}

/** The value as a user writes it: no wrappers, and `unknown` in place of what is not known yet. */
export function toPlainJson(value: PluginValue, unknown: JsonValue = null): JsonValue {
  const plain = untyped(value);
  if (plain instanceof Unknown) return unknown;
  return mapChildren(plain, (child) => toPlainJson(child, unknown)) as JsonValue;
}

/** A double as the engine prints it: the shortest digits that identify it, and never an exponent. */
export function decimalOf(double: number): number | ExactNumber {
  const [, sign, whole, fraction = '', exponent] = /^(-?)(\d)(?:\.(\d+))?e(.+)$/.exec(String(double)) ?? [];
  if (exponent === undefined) return double;
  const [digits, power] = [`${whole}${fraction}`, Number(exponent)];
  const text = power > 0 ? digits.padEnd(power + 1, '0') : `0.${'0'.repeat(-power - 1)}${digits}`;
  return jsonNumber(`${sign}${text}`);
}

/** Checks a type that came from outside, and drops the list of optional attributes that an object may carry. */
export function toValueType(json: JsonValue | undefined, depth = 0): ValueType {
  if (json === 'string' || json === 'number' || json === 'bool' || json === 'dynamic') return json;
  const [kind, inner] = Array.isArray(json) && depth < MAX_VALUE_DEPTH ? json : [];
  const child = (item: JsonValue | undefined): ValueType => toValueType(item, depth + 1);
  if (kind === 'list' || kind === 'set' || kind === 'map') return [kind, child(inner)];
  if (kind === 'tuple' && Array.isArray(inner)) return [kind, inner.map(child)];
  if (kind === 'object' && isJsonObject(inner)) {
    return [kind, mapValues(inner, child)];
  }
  throw malformedValue('its type is not one of the engine’s');
}

export function parseJsonBytes(bytes: Uint8Array): JsonValue {
  try {
    return parseJson(Buffer.from(bytes).toString());
  } catch {
    throw malformedValue('it is not JSON');
  }
}

/** The type of an item or member, or undefined when the type has none at that key. */
export function childType(type: ValueType, key: string | number): ValueType | undefined {
  if (typeof type === 'string') return undefined;
  switch (type[0]) {
    case 'tuple':
      return typeof key === 'number' ? type[1][key] : undefined;
    case 'object':
      return typeof key === 'string' && Object.hasOwn(type[1], key) ? type[1][key] : undefined;
    default:
      return (typeof key === 'string') === (type[0] === 'map') ? type[1] : undefined;
  }
}

export function hasUnknown(value: PluginValue): boolean {
  const plain = untyped(value);
  if (Array.isArray(plain)) return plain.some(hasUnknown);
  return isPluginObject(plain) ? Object.values(plain).some(hasUnknown) : plain instanceof Unknown;
}
