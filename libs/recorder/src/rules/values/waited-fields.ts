import { ExactNumber } from '#core';
import { selection, type RuleSubject } from '#recording';
import { isPluginObject, valuesAt, type FieldPath, type PatternMatch, type PluginValue } from '#terraform';
import type { ResourceRule, WaitField, WaitRule } from '../rules.js';

export interface Observation {
  readonly field: WaitField;
  /** Where `seen` stands. With `[*]`, the first item that does not match. */
  readonly at: FieldPath;
  /** Absent while the path leads nowhere or to null. */
  readonly seen?: string;
  /** A `collection` can never match. */
  readonly status: 'matched' | 'pending' | 'collection';
}

/** As kubernetes_manifest spells numbers for its patterns: whole ones in full, fractions with six decimals. */
function textOf(value: PatternMatch['value']): string | undefined {
  if (typeof value === 'number' || value instanceof ExactNumber) {
    return /^-?\d+(\.0+)?$/.test(String(value))
      ? String(value).replace(/\.0+$/, '')
      : Number(String(value)).toFixed(6);
  }
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : undefined;
}

function look(field: WaitField, { path: at, value }: PatternMatch): Observation {
  if (Array.isArray(value) || isPluginObject(value)) return { field, at, status: 'collection' };
  const seen = textOf(value);
  return {
    field,
    at,
    seen,
    status: seen !== undefined && field.pattern.value.matcher(seen).find() ? 'matched' : 'pending',
  };
}

/** With `[*]` there must be an item, and every item must match. */
export function observe(object: PluginValue, fields: readonly WaitField[]): Observation[] {
  return fields.map((field) =>
    valuesAt(object, field.path.value)
      .map((found) => look(field, found))
      .reduce((first, next) => (first.status === 'matched' ? next : first)),
  );
}

/** Where several rules select an object, it waits for all their fields, with the longest of their timeouts. */
export function waitRuleFor(rules: readonly ResourceRule[], subject: RuleSubject): WaitRule | undefined {
  const waits = rules.flatMap((rule) =>
    rule.waitFor && selection(rule, subject) === 'yes' ? [rule.waitFor] : [],
  );
  if (waits.length === 0) return undefined;
  return {
    fields: waits.flatMap(({ fields }) => fields),
    timeoutMs: Math.max(...waits.map(({ timeoutMs }) => timeoutMs)),
    intervalMs: Math.min(...waits.map(({ intervalMs }) => intervalMs)),
  };
}

/** Whether a wait might be meant for an object whose address is not known. */
export function mayMissWait(rules: readonly ResourceRule[], subject: RuleSubject): boolean {
  return rules.some((rule) => rule.waitFor && selection(rule, subject) === 'maybe');
}
