import { jsonEqual } from '#core';
import type { FieldRule } from '#recording';
import {
  ANY_KEY,
  canonicalJson,
  embeddedJson,
  hasUnknown,
  toPlainJson,
  untyped,
  valuesAt,
  type FieldPath,
  type PathPattern,
  type PathStep,
  type PluginValue,
} from '#terraform';
import { open, openAlike, type Children, type Container } from './container.js';
import { existingOrder, pairItems, type Identify } from './pairing.js';
import { equalsPlaceholder } from './placeholders.js';

export interface RuleUse {
  readonly rule: FieldRule['rule'];
  readonly path: FieldPath;
}

type Maybe = PluginValue | undefined;

interface Walk {
  readonly fieldRules: readonly FieldRule[];
  readonly path: FieldPath;
  readonly uses: RuleUse[];
}

function rulesBelow(fieldRules: readonly FieldRule[], key: PathStep): FieldRule[] {
  return fieldRules
    .filter(({ path: [step] }) => step === key || step === ANY_KEY)
    .map((entry) => ({ ...entry, path: entry.path.slice(1) }));
}

const rulesHere = <Rule extends FieldRule['rule']>(
  fieldRules: readonly FieldRule[],
  rule: Rule,
): Extract<FieldRule, { rule: Rule }>[] =>
  fieldRules.filter(
    (entry): entry is Extract<FieldRule, { rule: Rule }> => entry.rule === rule && entry.path.length === 0,
  );

/** Equal for items that differ only in their write-only parts, and in the order of the lists that a rule calls unordered. */
function pairingKey(value: PluginValue, fieldRules: readonly FieldRule[]): string {
  if (rulesHere(fieldRules, 'write_only').length > 0) return '';
  const container = fieldRules.length > 0 ? open(value) : undefined;
  if (!container) return canonicalJson(toPlainJson(value));
  const parts = [...container.children].map(([key, child]) => {
    const identity = pairingKey(child, rulesBelow(fieldRules, key));
    return container.isList || identity === '' ? identity : `${JSON.stringify(key)}:${identity}`;
  });
  const isOrdered = container.isList && rulesHere(fieldRules, 'unordered').length === 0;
  const listed = (isOrdered ? parts : parts.filter((part) => container.isList || part !== '').sort()).join();
  return container.isList ? `[${listed}]` : `{${listed}}`;
}

function keyOf(item: PluginValue, key: PathPattern): string | undefined {
  const values = valuesAt(item, key).map(({ value }) => toPlainJson(value ?? null));
  return values.some((value) => value !== null) ? canonicalJson(values) : undefined;
}

/** Lists are paired by content, not by position, so that no item is given the secret of its neighbour. */
function applyToItems(known: Container, answer: Container, walk: Walk): Children {
  const [existing, returned] = [[...known.children.values()], [...answer.children.values()]];
  const [unordered] = rulesHere(walk.fieldRules, 'unordered');
  const inItems = walk.fieldRules.flatMap((entry) =>
    entry.path.length > 0 ? [{ ...entry, path: entry.path.slice(1) }] : [],
  );
  const inEveryItem = rulesBelow(walk.fieldRules, -1);
  const tests: Identify<PluginValue>[] = [(item) => pairingKey(item, unordered ? inEveryItem : inItems)];
  const key = unordered?.key;
  if (key) tests.push((item) => keyOf(item, key));
  if (!unordered && existing.length === returned.length) tests.push((_item, position) => String(position));

  const partners = pairItems(existing, returned, tests);
  const order = unordered ? existingOrder(partners) : [...returned.keys()];
  if (order.some((from, to) => from !== to)) walk.uses.push({ rule: 'unordered', path: walk.path });
  return new Map(
    order.map((from, to) => {
      const [partner, item] = [existing[partners[from] ?? -1], returned[from] ?? null];
      return [to, partner === undefined ? item : (applyToValue(partner, item, below(walk, to)) ?? item)];
    }),
  );
}

/** A member that a rule names may be missing on either side. One that only `[*]` covers was really added or removed. */
function applyToMembers(known: Container, answer: Container, walk: Walk): Children {
  const named = walk.fieldRules.flatMap(({ path: [step] }) => (typeof step === 'string' ? [step] : []));
  const shared = [...answer.children.keys()].filter((key) => known.children.has(key));
  const members = new Map(answer.children);
  for (const key of new Set([...shared, ...named])) {
    const corrected = applyToValue(known.children.get(key), answer.children.get(key), below(walk, key));
    if (corrected === undefined) members.delete(key);
    else members.set(key, corrected);
  }
  return members;
}

function below({ fieldRules, path, uses }: Walk, key: PathStep): Walk {
  return { fieldRules: rulesBelow(fieldRules, key), path: [...path, key], uses };
}

function keepsKnown(known: Maybe, answer: Maybe, fieldRules: readonly FieldRule[]): boolean {
  const rules = rulesHere(fieldRules, 'write_only');
  if (!rules.some(({ placeholder }) => placeholder === undefined || equalsPlaceholder(answer, placeholder)))
    return false;
  if (known === undefined) return answer !== undefined;
  if (hasUnknown(known)) return false;
  return answer === undefined || !jsonEqual(toPlainJson(known), toPlainJson(answer));
}

/** Providers compare JSON as text, so a document that equals the known one keeps the known text. */
function respelled(known: PluginValue, corrected: PluginValue): PluginValue {
  const [before, after] = [untyped(known), untyped(corrected)];
  const isSame =
    typeof before === 'string' &&
    typeof after === 'string' &&
    jsonEqual(embeddedJson(before), embeddedJson(after));
  return isSame ? known : corrected;
}

function applyToValue(known: Maybe, answer: Maybe, walk: Walk): Maybe {
  if (walk.fieldRules.length === 0) return answer;
  if (keepsKnown(known, answer, walk.fieldRules)) {
    walk.uses.push({ rule: 'write_only', path: walk.path });
    return known;
  }
  const returned = open(answer);
  const existing = returned && openAlike(returned, known);
  if (!existing) return answer;
  const usesBefore = walk.uses.length;
  const children = (returned.isList ? applyToItems : applyToMembers)(existing, returned, walk);
  return walk.uses.length === usesBefore ? answer : respelled(known ?? null, returned.rebuild(children));
}

/**
 * Takes the write-only values and the order of lists from the object as it is known into a provider's answer.
 * An answer that needs neither is returned untouched.
 */
export function applyFieldRules(
  known: PluginValue,
  answer: PluginValue,
  fieldRules: readonly FieldRule[],
): { value: PluginValue; uses: RuleUse[] } {
  const uses: RuleUse[] = [];
  return { value: applyToValue(known, answer, { fieldRules, path: [], uses }) ?? null, uses };
}
