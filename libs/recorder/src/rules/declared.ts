import type { DeclaredRule } from '#recording';
import type { ResourceRule } from './rules.js';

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
