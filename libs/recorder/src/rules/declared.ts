import type { DeclaredRule } from '#recording';
import type { ResourceRule } from './rules.js';

/** The rules that the server judges by, as a run records them. */
export function declareRules(rules: readonly ResourceRule[]): DeclaredRule[] {
  return rules
    .filter(
      ({ writeOnly, unordered, ignoreDrift }) => writeOnly.length + unordered.length + ignoreDrift.length > 0,
    )
    .map(({ types, targets, writeOnly, unordered, ignoreDrift }) => ({
      types: types.map(({ text }) => text),
      targets: targets.map(({ text }) => text),
      writeOnly: writeOnly.map(({ path, placeholder }) => ({ path: path.text, placeholder })),
      unordered: unordered.map(({ path, key }) => ({ path: path.text, key: key?.text })),
      ignoreDrift: ignoreDrift.length > 0 ? ignoreDrift.map(({ text }) => text) : undefined,
    }));
}
