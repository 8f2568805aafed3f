import { parsePathPattern, parseTarget, type PathPattern } from '#terraform';
import type { DeclaredRule } from './records.js';
import { selection, type RuleSubject } from './rule-selector.js';

/** One `write_only` or `unordered` entry. While a value is walked, `path` is the part still to go. */
export type FieldRule =
  | { readonly rule: 'write_only'; readonly path: PathPattern; readonly placeholder?: string | undefined }
  | { readonly rule: 'unordered'; readonly path: PathPattern; readonly key?: PathPattern | undefined };

/** Gives the entries of all the rules that select an object. */
export function fieldRulesOf(declared: readonly DeclaredRule[]): (subject: RuleSubject) => FieldRule[] {
  const rules = declared.map(({ types, targets, writeOnly, unordered }) => ({
    types: types.map((value) => ({ value })),
    targets: targets.map((text) => ({ value: parseTarget(text) })),
    fieldRules: [
      ...writeOnly.map(({ path, placeholder }): FieldRule => ({
        rule: 'write_only',
        path: parsePathPattern(path),
        placeholder,
      })),
      ...unordered.map(({ path, key }): FieldRule => ({
        rule: 'unordered',
        path: parsePathPattern(path),
        key: key === undefined ? undefined : parsePathPattern(key),
      })),
    ],
  }));
  return (subject) =>
    rules.filter((rule) => selection(rule, subject) === 'yes').flatMap(({ fieldRules }) => fieldRules);
}
