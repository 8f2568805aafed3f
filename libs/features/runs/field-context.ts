import type { FieldContext, RunChange } from '#contract';
import { isJsonObject, orUndefined, stringifyJson, type JsonObject, type JsonValue } from '#core';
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
  const blocks = new Map<string, { side: ShownValue; block: FieldPath }>();
  for (const field of fields.slice(0, MAX_FIELDS)) {
    // What was removed is named by its old place.
    const side = field.after === undefined ? before : after;
    const block = blockOf(side, parsed(field.path));
    blocks.set(printFieldPath(block), { side, block });
  }
  return [...blocks].flatMap(([path, { side, block }]) => {
    const others = (value: JsonValue): [string, JsonValue][] =>
      Object.entries(objectAt(value, block) ?? {}).filter(
        ([key, item]) =>
          isWorthShowing(item) && !changed.some((each) => pathStartsWith(each, [...block, key])),
      );
    const size = Object.keys(objectAt(side, block) ?? {}).length;
    if (size > MAX_BLOCK_KEYS || others(side).length === 0) return [];
    return [{ path, values: reshaped<JsonValue>(side, (value) => Object.fromEntries(others(value))) }];
  });
}
