import type { JsonValue } from '#core';
import { childAt } from '../values/walk.js';

const PLACEHOLDER_IDS = new Set([
  '',
  '-',
  '0',
  'none',
  'static',
  'null',
  'id',
  'placeholder',
  'id-attribute-not-set',
]);

export function idOf(attributes: JsonValue | undefined): string | undefined {
  const id = childAt(attributes, 'id');
  return typeof id === 'string' ? id : undefined;
}

/** Undefined when the id is one that providers give to every object of a type. */
export function identifyingId(id: unknown): string | undefined {
  const text = typeof id === 'string' || typeof id === 'number' ? String(id) : '';
  return PLACEHOLDER_IDS.has(text) ? undefined : text;
}
