import type { JsonValue } from '#core';
import type { FieldRule, RuleSubject } from '#recording';
import {
  markedPaths,
  pathStartsWith,
  toPlainJson,
  valueAt,
  valuesAt,
  visitLeaves,
  type Plan,
} from '#terraform';
import { Withheld } from '../../tap/recording/withheld.js';
import { subjectOfCall } from '../../tap/rules/context.js';
import type { IsSecret } from '../../tap/rules/waiting.js';

/** A waited value is secret if the schema, the plan or a `write_only` rule says so, or if it holds a copy of one that is. */
export function secretFields(plan: Plan, fieldRulesFor: (subject: RuleSubject) => FieldRule[]): IsSecret {
  const secrets = new Withheld();
  // One secret makes a whole JSON document sensitive, and nothing says which of its values it was.
  const remember = (values: JsonValue[]): void => visitLeaves(values, (leaf) => secrets.add(leaf));
  remember([...plan.secrets]);
  const planMarks = new Map(
    plan.changes
      .filter(({ deposed }) => deposed === undefined)
      .map(({ address, afterSensitive }) => [address, afterSensitive]),
  );
  return (call, object, { at, seen = '' }) => {
    const writeOnly = fieldRulesFor(subjectOfCall(call))
      .filter(({ rule }) => rule === 'write_only')
      .flatMap(({ path }) => valuesAt(object, path))
      .filter(({ value }) => value !== undefined);
    const marked = [
      ...(call.schema ? markedPaths(call.schema, object, 'sensitive') : []),
      ...(planMarks.get(call.target.address ?? '') ?? []),
    ].map((path) => ({ path, value: valueAt(object, path) }));
    const found = [...writeOnly, ...marked];
    remember(found.map(({ value }) => toPlainJson(value ?? null)));
    return (
      secrets.scrub(seen) !== seen ||
      found.some(({ path, value }) => value === seen || pathStartsWith(at, path) || pathStartsWith(path, at))
    );
  };
}
