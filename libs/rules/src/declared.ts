import type { DeclaredRule } from '#api';
import { parsePathPattern, parseTarget } from '#terraform';
import type { ResourceRule } from './rules.js';
import { selection, type Subject } from './selector.js';
import type { Cure } from './values/cure.js';

/** The `write_only` and `unordered` rules, as a run records them. */
export function declareRules(rules: readonly ResourceRule[]): DeclaredRule[] {
  return rules
    .filter(({ writeOnly, unordered }) => writeOnly.length + unordered.length > 0)
    .map(({ types, targets, writeOnly, unordered }) => ({
      types: types.map(({ text }) => text),
      targets: targets.map(({ text }) => text),
      writeOnly: writeOnly.map(({ path, placeholder }) => ({ path: path.text, placeholder })),
      unordered: unordered.map(({ path, key }) => ({ path: path.text, key: key?.text })),
    }));
}

/** Gives the cures that the rules hold for an object. Those of all the rules that select it add up. */
export function curesOf(declared: readonly DeclaredRule[]): (subject: Subject) => Cure[] {
  const rules = declared.map(({ types, targets, writeOnly, unordered }) => ({
    types: types.map((value) => ({ value })),
    targets: targets.map((text) => ({ value: parseTarget(text) })),
    cures: [
      ...writeOnly.map(({ path, placeholder }): Cure => ({
        rule: 'write_only',
        path: parsePathPattern(path),
        placeholder,
      })),
      ...unordered.map(({ path, key }): Cure => ({
        rule: 'unordered',
        path: parsePathPattern(path),
        key: key === undefined ? undefined : parsePathPattern(key),
      })),
    ],
  }));
  return (subject) =>
    rules.filter((rule) => selection(rule, subject) === 'yes').flatMap(({ cures }) => cures);
}
