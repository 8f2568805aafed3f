import { parsePathPattern, parseTarget, type PathPattern } from '#terraform';
import type { DeclaredRule } from './records.js';
import { selection, type RuleSubject } from './rule-selector.js';

/** One `write_only` or `unordered` entry. While a value is walked, `path` is the part still to go. */
export type FieldRule =
  | { readonly rule: 'write_only'; readonly path: PathPattern; readonly placeholder?: string | undefined }
  | { readonly rule: 'unordered'; readonly path: PathPattern; readonly key?: PathPattern | undefined };

/** Gives the `ignore_drift` paths of all the rules that select an object. */
export function ignoredDriftOf(declared: readonly DeclaredRule[]): (subject: RuleSubject) => string[] {
  const rules = declared.map((rule) => ({ ...choiceOf(rule), paths: rule.ignoreDrift ?? [] }));
  return (subject) =>
    rules.filter((rule) => selection(rule, subject) === 'yes').flatMap(({ paths }) => paths);
}

function choiceOf({ types, targets }: DeclaredRule): Parameters<typeof selection>[0] {
  return {
    types: types.map((value) => ({ value })),
    targets: targets.map((text) => ({ value: parseTarget(text) })),
  };
}

/** Gives the entries of all the rules that select an object. */
export function fieldRulesOf(declared: readonly DeclaredRule[]): (subject: RuleSubject) => FieldRule[] {
  const rules = declared.map((rule) => ({
    ...choiceOf(rule),
    fieldRules: [
      ...rule.writeOnly.map(({ path, placeholder }): FieldRule => ({
        rule: 'write_only',
        path: parsePathPattern(path),
        placeholder,
      })),
      ...rule.unordered.map(({ path, key }): FieldRule => ({
        rule: 'unordered',
        path: parsePathPattern(path),
        key: key === undefined ? undefined : parsePathPattern(key),
      })),
    ],
  }));
  return (subject) =>
    rules.filter((rule) => selection(rule, subject) === 'yes').flatMap(({ fieldRules }) => fieldRules);
}
