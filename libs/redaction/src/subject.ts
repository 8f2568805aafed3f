import { isJsonObject, stringifyJson, type JsonLeaf, type JsonValue } from '#core';
import { embeddedJson, type FieldPath } from '#terraform';
import { hasSecretName, isSecretPair } from './known-names.js';

/** A value that may hold secrets, with what is known about where they are. */
export interface Subject {
  /** The resource type, or a word such as `output` or `variable`. */
  readonly type: string;
  readonly value: JsonValue;
  readonly marks: readonly FieldPath[];
}

export interface Rewriter {
  /** For a part that is marked, or has a secret's name. */
  secret(value: JsonValue, path: FieldPath): JsonValue;
  /** For any other leaf; `walkInside` rewrites the JSON that a string encodes. */
  leaf(leaf: JsonLeaf, path: FieldPath, walkInside: () => JsonLeaf): JsonValue;
  key(key: string): string;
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
export function rewrite({ type, value, marks }: Subject, rewriter: Rewriter): JsonValue {
  const walk = (node: JsonValue, path: FieldPath, tree: MarkTree | undefined): JsonValue => {
    if (node === null) return null;
    if (covers(tree, node) || hasSecretName(type, path, node)) return rewriter.secret(node, path);
    const child = (item: JsonValue, step: string | number): JsonValue =>
      walk(item, [...path, step], tree?.children.get(String(step)));

    if (Array.isArray(node)) {
      const items = node.map(child);
      return items.every((item, index) => item === node[index]) ? node : items;
    }
    if (isJsonObject(node)) {
      const entries = Object.entries(node);
      const secretKey = isSecretPair(node) ? 'value' : undefined;
      const rewritten = entries.map(
        ([key, item]) =>
          [
            rewriter.key(key),
            key === secretKey ? rewriter.secret(item, [...path, key]) : child(item, key),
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

/** The places that marks and names point at, each with its value. */
export function markedParts(subject: Subject): { path: FieldPath; value: JsonValue }[] {
  const parts: { path: FieldPath; value: JsonValue }[] = [];
  rewrite(subject, {
    key: (key) => key,
    leaf: (_leaf, _path, walkInside) => walkInside(),
    secret: (value, path) => {
      parts.push({ path, value });
      return value;
    },
  });
  return parts;
}
