import { isJsonObject, jsonEqual, ownValue, type JsonValue } from '#core';
import { alignLists } from './align-lists.js';
import { embeddedJson } from './embedded-json.js';
import { pathStartsWith, type FieldPath } from './field-path.js';

export interface ValueChange {
  /** Where the value is now or, if it was removed, where it was. */
  readonly path: FieldPath;
  /** Where `before` was, when a list has shifted it. Its sensitive marks are at this path. */
  readonly beforePath?: FieldPath;
  readonly before?: JsonValue;
  readonly after?: JsonValue;
}

interface Side {
  readonly path: FieldPath;
  readonly value: JsonValue | undefined;
}

const ABSENT: Side = { path: [], value: undefined };

/** The finest changes that turn one value into the other. An added or removed subtree is one change. */
export function diffValues(before: JsonValue | undefined, after: JsonValue | undefined): ValueChange[] {
  return diffSides({ path: [], value: before }, { path: [], value: after });
}

function diffSides(before: Side, after: Side): ValueChange[] {
  if (jsonEqual(before.value, after.value)) return [];
  if (before.value === undefined) return [{ path: after.path, after: after.value }];
  if (after.value === undefined) return [{ path: before.path, before: before.value }];

  const bothText = typeof before.value === 'string' && typeof after.value === 'string';
  const inner = bothText ? diffChildren(decode(before), decode(after)) : diffChildren(before, after);
  if (inner.length > 0) return inner;
  const change = { path: after.path, before: before.value, after: after.value };
  return [pathStartsWith(before.path, after.path) ? change : { ...change, beforePath: before.path }];
}

function decode({ path, value }: Side): Side {
  return { path, value: typeof value === 'string' ? embeddedJson(value, path.length) : value };
}

function diffChildren(before: Side, after: Side): ValueChange[] {
  const [left, right] = [before.value, after.value];
  if (Array.isArray(left) && Array.isArray(right)) {
    const item = ({ path }: Side, list: JsonValue[], index: number | undefined): Side =>
      index === undefined ? ABSENT : { path: [...path, index], value: list[index] };
    return alignLists(left, right).flatMap((pair) =>
      diffSides(item(before, left, pair.before), item(after, right, pair.after)),
    );
  }
  if (!isJsonObject(left) || !isJsonObject(right)) return [];
  return [...new Set([...Object.keys(left), ...Object.keys(right)])]
    .filter((key) => ownValue(left, key) !== ownValue(right, key))
    .sort()
    .flatMap((key) =>
      diffSides(
        { path: [...before.path, key], value: ownValue(left, key) },
        { path: [...after.path, key], value: ownValue(right, key) },
      ),
    );
}
