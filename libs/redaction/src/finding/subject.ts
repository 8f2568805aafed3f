import { isJsonObject, stringifyJson, type JsonLeaf, type JsonValue } from '#core';
import { embeddedJson, isEmptyValue, type FieldPath } from '#terraform';
import { hasSecretName, isSecretName, pairName } from './names.js';
import { SensitiveAttributes } from './sensitive-attributes.js';

/** A value that may hold secrets, with what is known about where they are. */
export interface Subject {
  /** The resource type, `output.NAME` or `var.NAME`. */
  readonly type: string;
  readonly address?: string;
  readonly value: JsonValue;
  readonly marks: readonly FieldPath[];
}

/** Why a whole part is hidden: a state or plan marks it, its provider's schema does, or it has a credential's name. */
export type Marking = 'marked' | 'schema' | 'name';

export interface Rewriter {
  secret(value: JsonValue, path: FieldPath, why: Marking): JsonValue;
  /** For any other leaf; `walkInside` rewrites the JSON that a string encodes. */
  leaf(leaf: JsonLeaf, path: FieldPath, walkInside: () => JsonLeaf): JsonValue;
  key(key: string, path: FieldPath): string;
}

interface MarkTree {
  whole: boolean;
  readonly children: Map<string, MarkTree>;
}

function treeOf(marks: readonly FieldPath[]): MarkTree {
  const root: MarkTree = { whole: false, children: new Map() };
  for (const path of marks) {
    let node = root;
    for (const step of path) {
      const child = node.children.get(String(step)) ?? { whole: false, children: new Map() };
      node.children.set(String(step), child);
      node = child;
    }
    node.whole = true;
  }
  return root;
}

/** A mark that cannot be followed into the value covers all of it. */
function covers(marks: MarkTree | undefined, value: JsonValue): boolean {
  if (!marks) return false;
  if (marks.whole) return true;
  if (marks.children.size === 0 || isJsonObject(value)) return false;
  return !Array.isArray(value) || [...marks.children.keys()].some((step) => !/^\d+$/.test(step));
}

/** The one walk that both finds secrets and hides them. Untouched parts keep their identity. */
export function rewrite(
  { type, value, marks }: Subject,
  schemas: SensitiveAttributes,
  rewriter: Rewriter,
): JsonValue {
  const walk = (node: JsonValue, path: FieldPath, tree: MarkTree | undefined): JsonValue => {
    if (node === null) return null;
    if (covers(tree, node)) return rewriter.secret(node, path, 'marked');
    if (schemas.has(type, path) && !isEmptyValue(node)) return rewriter.secret(node, path, 'schema');
    if (hasSecretName(type, path, node)) return rewriter.secret(node, path, 'name');
    const child = (item: JsonValue, step: string | number): JsonValue =>
      walk(item, [...path, step], tree?.children.get(String(step)));

    if (Array.isArray(node)) {
      const items = node.map(child);
      return items.every((item, index) => item === node[index]) ? node : items;
    }
    if (isJsonObject(node)) {
      const entries = Object.entries(node);
      const isNamedValue = (key: string): boolean =>
        key === 'value' &&
        isSecretName(pairName(node) ?? '') &&
        !tree?.children.has(key) &&
        !schemas.has(type, [...path, key]);
      const rewritten = entries.map(
        ([key, item]) =>
          [
            rewriter.key(key, path),
            isNamedValue(key) ? rewriter.secret(item, [...path, key], 'name') : child(item, key),
          ] as const,
      );
      const untouched = rewritten.every(
        ([key, item], index) => key === entries[index]?.[0] && item === node[key],
      );
      return untouched ? node : Object.fromEntries(rewritten);
    }
    return rewriter.leaf(node, path, () => {
      const inner = typeof node === 'string' ? embeddedJson(node, path.length) : undefined;
      const rewritten = inner === undefined ? undefined : walk(inner, path, undefined);
      return rewritten === inner ? node : stringifyJson(rewritten);
    });
  };
  return walk(value, [], treeOf(marks));
}

/** The places that marks, shipped schemas and names point at, each with its value. */
export function markedParts(subject: Subject): { path: FieldPath; value: JsonValue }[] {
  const parts: { path: FieldPath; value: JsonValue }[] = [];
  rewrite(subject, new SensitiveAttributes(), {
    key: (key) => key,
    leaf: (_leaf, _path, walkInside) => walkInside(),
    secret: (value, path) => {
      parts.push({ path, value });
      return value;
    },
  });
  return parts;
}
