import { REDACTED } from '#contract';
import type { JsonValue } from '#core';
import { valueAt, type FieldPath } from '#terraform';

/** Keys that say no more than that there is a secret. */
const TELLS_NOTHING = /^(password|passphrase|secret|token|api_key|private_key)$/i;

/**
 * Hides each key of the path that the object's redacted view does not show, since the keys of a sensitive map
 * are part of its secret. The first step is the name of an attribute.
 */
export function shownPath(path: FieldPath, view: JsonValue | undefined): FieldPath {
  return path.map((step, depth) => {
    if (depth === 0 || typeof step === 'number' || TELLS_NOTHING.test(step)) return step;
    return valueAt(view, path.slice(0, depth + 1)) === undefined ? REDACTED : step;
  });
}
