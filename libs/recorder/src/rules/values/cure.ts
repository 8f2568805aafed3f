import { jsonEqual } from '#core';
import type { Cure } from '#recording';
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
import { isPlaceholder } from './placeholders.js';

export interface CureUse {
  readonly rule: Cure['rule'];
  readonly path: FieldPath;
}

type Maybe = PluginValue | undefined;

interface Walk {
  readonly cures: readonly Cure[];
  readonly path: FieldPath;
  readonly uses: CureUse[];
}

function curesBelow(cures: readonly Cure[], key: PathStep): Cure[] {
  return cures
    .filter(({ path: [step] }) => step === key || step === ANY_KEY)
    .map((cure) => ({ ...cure, path: cure.path.slice(1) }));
}

const arrived = <Rule extends Cure['rule']>(
  cures: readonly Cure[],
  rule: Rule,
): Extract<Cure, { rule: Rule }>[] =>
  cures.filter((cure): cure is Extract<Cure, { rule: Rule }> => cure.rule === rule && cure.path.length === 0);

/** What an item is, apart from its write-only parts and the order of its unordered ones. */
function identityOf(value: PluginValue, cures: readonly Cure[]): string {
  if (arrived(cures, 'write_only').length > 0) return '';
  const container = cures.length > 0 ? open(value) : undefined;
  if (!container) return canonicalJson(toPlainJson(value));
  const parts = [...container.children].map(([key, child]) => {
    const identity = identityOf(child, curesBelow(cures, key));
    return container.isList || identity === '' ? identity : `${JSON.stringify(key)}:${identity}`;
  });
  const isOrdered = container.isList && arrived(cures, 'unordered').length === 0;
  const listed = (isOrdered ? parts : parts.filter((part) => container.isList || part !== '').sort()).join();
  return container.isList ? `[${listed}]` : `{${listed}}`;
}

function keyOf(item: PluginValue, key: PathPattern): string | undefined {
  const values = valuesAt(item, key).map(({ value }) => toPlainJson(value ?? null));
  return values.some((value) => value !== null) ? canonicalJson(values) : undefined;
}

/** Lists are paired by content, not by position, so that no item is given the secret of its neighbour. */
function cureItems(known: Container, answer: Container, walk: Walk): Children {
  const [existing, returned] = [[...known.children.values()], [...answer.children.values()]];
  const [unordered] = arrived(walk.cures, 'unordered');
  const inItems = walk.cures.flatMap((cure) =>
    cure.path.length > 0 ? [{ ...cure, path: cure.path.slice(1) }] : [],
  );
  const inEveryItem = curesBelow(walk.cures, -1);
  const tests: Identify<PluginValue>[] = [(item) => identityOf(item, unordered ? inEveryItem : inItems)];
  const key = unordered?.key;
  if (key) tests.push((item) => keyOf(item, key));
  if (!unordered && existing.length === returned.length) tests.push((_item, position) => String(position));

  const partners = pairItems(existing, returned, tests);
  const order = unordered ? existingOrder(partners) : [...returned.keys()];
  if (order.some((from, to) => from !== to)) walk.uses.push({ rule: 'unordered', path: walk.path });
  return new Map(
    order.map((from, to) => {
      const [partner, item] = [existing[partners[from] ?? -1], returned[from] ?? null];
      return [to, partner === undefined ? item : (cureValue(partner, item, below(walk, to)) ?? item)];
    }),
  );
}

/** A member that a rule names may be missing on either side. One that only `[*]` covers was really added or removed. */
function cureMembers(known: Container, answer: Container, walk: Walk): Children {
  const named = walk.cures.flatMap(({ path: [step] }) => (typeof step === 'string' ? [step] : []));
  const shared = [...answer.children.keys()].filter((key) => known.children.has(key));
  const members = new Map(answer.children);
  for (const key of new Set([...shared, ...named])) {
    const cured = cureValue(known.children.get(key), answer.children.get(key), below(walk, key));
    if (cured === undefined) members.delete(key);
    else members.set(key, cured);
  }
  return members;
}

function below({ cures, path, uses }: Walk, key: PathStep): Walk {
  return { cures: curesBelow(cures, key), path: [...path, key], uses };
}

function keepsKnown(known: Maybe, answer: Maybe, cures: readonly Cure[]): boolean {
  const rules = arrived(cures, 'write_only');
  if (!rules.some(({ placeholder }) => placeholder === undefined || isPlaceholder(answer, placeholder)))
    return false;
  if (known === undefined) return answer !== undefined;
  if (hasUnknown(known)) return false;
  return answer === undefined || !jsonEqual(toPlainJson(known), toPlainJson(answer));
}

/** Providers compare JSON as text, so a document that is the known one again gets the known spelling. */
function respelled(known: PluginValue, cured: PluginValue): PluginValue {
  const [before, after] = [untyped(known), untyped(cured)];
  const isSame =
    typeof before === 'string' &&
    typeof after === 'string' &&
    jsonEqual(embeddedJson(before), embeddedJson(after));
  return isSame ? known : cured;
}

function cureValue(known: Maybe, answer: Maybe, walk: Walk): Maybe {
  if (walk.cures.length === 0) return answer;
  if (keepsKnown(known, answer, walk.cures)) {
    walk.uses.push({ rule: 'write_only', path: walk.path });
    return known;
  }
  const returned = open(answer);
  const existing = returned && openAlike(returned, known);
  if (!existing) return answer;
  const usesBefore = walk.uses.length;
  const children = (returned.isList ? cureItems : cureMembers)(existing, returned, walk);
  return walk.uses.length === usesBefore ? answer : respelled(known ?? null, returned.rebuild(children));
}

/**
 * Takes the write-only values and the order of lists from the object as it is known into a provider's answer.
 * An answer that needs neither is returned untouched.
 */
export function cure(
  known: PluginValue,
  answer: PluginValue,
  cures: readonly Cure[],
): { value: PluginValue; uses: CureUse[] } {
  const uses: CureUse[] = [];
  return { value: cureValue(known, answer, { cures, path: [], uses }) ?? null, uses };
}
