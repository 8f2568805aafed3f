import { REDACTED, type FieldChange } from '#contract';
import { isJsonObject, jsonEqual, type JsonValue } from '#core';
import { canonicalJson, diffValues, printFieldPath, valueAt, type FieldPath } from '#terraform';
import type { Subject } from './finding/subject.js';
import type { Mask, Redactor } from './redactor.js';
import type { Shown, ShownValue } from './shown.js';

const NUMBERED = /\(sensitive#\d+\)/g;
const WHOLLY_HIDDEN = /^\(sensitive#\d+\)$/;

/** Gives equal secrets equal stand-ins, so that a diff sees that one changed without holding it. */
function numberingMask(): Mask {
  const numbers = new Map<string, number>();
  return (secret) => {
    const key = canonicalJson(secret);
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return `(sensitive#${numbers.get(key)})`;
  };
}

function unnumberText(text: string): string {
  return text.replace(NUMBERED, REDACTED);
}

function unnumber(value: JsonValue): JsonValue {
  if (typeof value === 'string') return unnumberText(value);
  if (Array.isArray(value)) return value.map(unnumber);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [unnumberText(key), unnumber(item)]));
}

/** A path into a hidden value ends where the value begins, or asking for paths would reveal its shape. */
function visiblePart(path: FieldPath, views: readonly (JsonValue | undefined)[]): FieldPath {
  const isHidden = (value: JsonValue | undefined): boolean =>
    typeof value === 'string' && WHOLLY_HIDDEN.test(value);
  const depth = path.findIndex((_step, at) =>
    views.some((view) => isHidden(valueAt(view, path.slice(0, at)))),
  );
  return depth === -1 ? path : path.slice(0, depth);
}

/** The changes at or under a path. With `whole`, the values at the path are one change, however they differ. */
export type DiffAt = (path: FieldPath, whole?: boolean) => Shown<FieldChange>[];

/** Compares two subjects as the redactor shows them. An absent subject has no attributes. */
export function diffsThrough(
  redactor: Redactor,
  before: Subject | undefined,
  after: Subject | undefined,
): DiffAt {
  const mask = numberingMask();
  const [oldView, newView] = [before, after].map((subject) => (subject ? redactor.value(subject, mask) : {}));

  // A value that merely became marked is shown differently, but did not change.
  const reallyChanged = (at: FieldPath): boolean => {
    const attribute = at.slice(0, 1);
    const [oldValue, newValue] = [valueAt(before?.value, attribute), valueAt(after?.value, attribute)];
    return oldValue === undefined || !jsonEqual(oldValue, newValue);
  };
  return (path, whole = false) => {
    const root = visiblePart(path, [oldView, newView]);
    const [was, now] = [valueAt(oldView, root), valueAt(newView, root)];
    return (whole ? [{ path: [], before: was, after: now }] : diffValues(was, now))
      .map((change) => ({ ...change, path: [...root, ...change.path] }))
      .filter((change) => reallyChanged(change.path))
      .map((change) => ({
        path: unnumberText(printFieldPath(change.path)),
        before: change.before === undefined ? undefined : (unnumber(change.before) as ShownValue),
        after: change.after === undefined ? undefined : (unnumber(change.after) as ShownValue),
      }));
  };
}

export function diffThrough(
  redactor: Redactor,
  before: Subject | undefined,
  after: Subject | undefined,
  path: FieldPath = [],
): Shown<FieldChange>[] {
  return diffsThrough(redactor, before, after)(path);
}
