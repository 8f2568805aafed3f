import type { JsonValue } from '#core';

/** What a run's `write_only` rules say of an object. */
export interface WriteOnlyValues {
  readonly placeholders: readonly string[];
  /** The values at the paths that no read returns. Name and value identify a copy that a provider computes. */
  readonly kept: readonly { readonly name: string; readonly value: JsonValue }[];
}

const STARS = /^(\*{3,}|•{3,}|[xX]{6,})$/;
const MASKING_WORD = /^[*<[(_ -]*(filtered|redacted|masked|hidden|sensitive)( value)?[*>\])_ -]*$/i;
const PARTLY_MASKED = /^[\w-]{0,8}[*•]{4,}[\w-]{0,4}$/;
const MAX_PLACEHOLDER_LENGTH = 200;

/** A placeholder that holds no part of the secret, so that it may be shown. */
export function isPlainPlaceholder(value: JsonValue | undefined): value is string {
  if (typeof value !== 'string' || value.length > MAX_PLACEHOLDER_LENGTH) return false;
  // "hidden" and "filtered" alone are ordinary settings.
  return STARS.test(value) || (MASKING_WORD.test(value) && /^([^a-zA-Z]|REDACTED$)/.test(value));
}

/** Whether an API gave this in place of a secret. */
export function isPlaceholder(value: JsonValue | undefined, { placeholders }: WriteOnlyValues): boolean {
  if (typeof value === 'number') return placeholders.includes(String(value));
  if (typeof value !== 'string' || value.length > MAX_PLACEHOLDER_LENGTH) return false;
  return placeholders.includes(value) || PARTLY_MASKED.test(value) || isPlainPlaceholder(value);
}
