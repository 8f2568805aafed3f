import { isJsonObject, mapValues, type JsonValue } from '#core';
import type { RecordedObject, RecordedValue } from '#recording';
import {
  decodeIdentity,
  fieldNumber,
  isPluginObject,
  markedPaths,
  splitWriteOnly,
  toStateJson,
  Unknown,
  untyped,
  valuePathOf,
  type Block,
  type FieldPath,
  type PluginValue,
  type ProtoMessage,
  type ValueField,
  type ValuePath,
} from '#terraform';
import type { Call } from '../call.js';

/** Where each method's response has its object. */
const OBJECT_FIELDS: Readonly<Partial<Record<Call['method'], ValueField>>> = {
  ApplyResourceChange: 'newState',
  ReadResource: 'newState',
  PlanResourceChange: 'plannedState',
  ReadDataSource: 'state',
  UpgradeResourceState: 'upgradedState',
  MoveResourceState: 'targetState',
};

function unknownPaths(value: PluginValue, path: FieldPath = [], found: FieldPath[] = []): FieldPath[] {
  const visit = (item: PluginValue | undefined, step: string | number): void => {
    if (typeof item === 'object' && item !== null) unknownPaths(item, [...path, step], found);
  };
  const plain = untyped(value);
  if (plain instanceof Unknown) found.push(path);
  else if (Array.isArray(plain)) plain.forEach(visit);
  else if (isPluginObject(plain)) for (const key in plain) visit(plain[key], key);
  return found;
}

/** A provider sends the keys of a map in any order, and equal values must be equal text to be stored once. */
function withSortedKeys(value: JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isJsonObject(value)) return value;
  const isSorted = Object.keys(value).every((key, index, keys) => (keys[index - 1] ?? '') <= key);
  const sorted = isSorted
    ? value
    : Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  return mapValues(sorted, withSortedKeys);
}

/** A value as the ledger keeps it: without its write-only parts. */
export function recordedValue(block: Block, whole: PluginValue): RecordedValue {
  const { rest } = splitWriteOnly(block, whole);
  const json = withSortedKeys(toStateJson(rest));
  const locate = (paths: FieldPath[]): ValuePath[] | undefined =>
    paths.length > 0 ? paths.map((path) => valuePathOf(block, rest, path)) : undefined;
  return {
    value: isJsonObject(json) ? json : null,
    unknown: locate(unknownPaths(rest)),
    sensitive: locate(markedPaths(block, rest, 'sensitive')),
  };
}

/** The object in a response, with all that a state keeps of it. */
export function recordedObject(call: Call, response: ProtoMessage): RecordedObject | undefined {
  const { method, schema } = call;
  const field = OBJECT_FIELDS[method];
  if (!field || !schema) return undefined;
  const part = (name: string): number => fieldNumber(method, 'response', name) ?? 0;
  const identitySchema = call.origin.providerSchema.find('identity', call.type ?? '');
  const identity =
    identitySchema &&
    withSortedKeys(toStateJson(decodeIdentity(response.message(part('newIdentity')), identitySchema)));
  return {
    ...recordedValue(schema, call.responseValue(response, field)),
    schemaVersion: schema.version,
    private: response.bytes(part('private'))?.toString('base64'),
    ...(isJsonObject(identity) && { identity, identitySchemaVersion: identitySchema?.version }),
  };
}
