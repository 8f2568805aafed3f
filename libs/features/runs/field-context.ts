import type { FieldContext, RunChange } from '#contract';
import {
  getOrAdd,
  isJsonObject,
  jsonEqual,
  orUndefined,
  stringifyJson,
  type JsonObject,
  type JsonValue,
} from '#core';
import { reshaped, type Shown, type ShownValue } from '#redaction';
import {
  embeddedJson,
  parseFieldPath,
  pathStartsWith,
  printFieldPath,
  valueAt,
  type FieldPath,
} from '#terraform';

const MAX_FIELDS = 50;
/** Anything larger is a table, whose other entries say nothing of a change. */
const MAX_BLOCK_KEYS = 200;
const MAX_VALUE_LENGTH = 200;

function objectAt(value: JsonValue, path: FieldPath): JsonObject | undefined {
  const found = valueAt(value, path);
  const decoded = typeof found === 'string' ? embeddedJson(found, path.length) : found;
  return isJsonObject(decoded) ? decoded : undefined;
}

/** The path of the nearest object that holds a field. */
function blockOf(value: JsonValue, field: FieldPath): FieldPath {
  const depth = field.findLastIndex((_step, at) => objectAt(value, field.slice(0, at)) !== undefined);
  return field.slice(0, Math.max(0, depth));
}

function isWorthShowing(value: JsonValue): boolean {
  const text = stringifyJson(value);
  return !['null', '""', '[]', '{}'].includes(text) && text.length <= MAX_VALUE_LENGTH;
}

/** For the block of each of the first changed fields, its other short values. */
export function contextOf(
  before: ShownValue,
  after: ShownValue,
  { fields, unknown }: Pick<RunChange, 'fields' | 'unknown'>,
): Shown<FieldContext>[] {
  // A path with a hidden key does not parse.
  const parsed = (path: string): FieldPath => orUndefined(() => parseFieldPath(path)) ?? [];
  const changed = [...fields.map(({ path }) => path), ...unknown].map(parsed);
  const othersIn = (value: JsonValue, block: FieldPath): JsonObject => {
    const entries = Object.entries(objectAt(value, block) ?? {});
    const isOther = ([key, item]: [string, JsonValue]): boolean =>
      isWorthShowing(item) && !changed.some((each) => pathStartsWith(each, [...block, key]));
    return entries.length > MAX_BLOCK_KEYS ? {} : Object.fromEntries(entries.filter(isOther));
  };
  const blocks = new Map<string, { block: FieldPath; former?: true; fields: number[] }>();
  fields.slice(0, MAX_FIELDS).forEach((field, index) => {
    // What was removed is named by its old place, which a list may have given to another block.
    const isRemoved = field.after === undefined;
    const block = blockOf(isRemoved ? before : after, parsed(field.path));
    const former = (isRemoved && !jsonEqual(othersIn(before, block), othersIn(after, block))) || undefined;
    getOrAdd(blocks, `${former} ${printFieldPath(block)}`, () => ({ block, former, fields: [] })).fields.push(
      index,
    );
  });
  return [...blocks.values()].flatMap(({ block, former, fields }) => {
    const side = former ? before : after;
    if (Object.keys(othersIn(side, block)).length === 0) return [];
    const values = reshaped<JsonValue>(side, (value) => othersIn(value, block));
    return [{ path: printFieldPath(block), former, fields, values }];
  });
}
