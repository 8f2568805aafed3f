import { REDACTED } from '#contract';
import { isJsonObject, LedgerError } from '#core';
import { embeddedJson, pathStartsWith, printFieldPath, valueAt, type FieldPath } from '#terraform';
import { formsOf } from './finding/facts.js';
import type { Subject } from './finding/subject.js';
import { placeOf } from './matching/secret-set.js';
import type { Cause, Redactor } from './redactor.js';

export interface HiddenPart {
  /** As a reader may see it. */
  readonly path: FieldPath;
  readonly cause: Cause;
}

/**
 * Why something at, above or below a path is hidden; undefined if the shown value has no such path. It goes by
 * what is shown, so every path into a hidden value gets the same answer, and a guess at a hidden key gets none.
 */
export function hiddenParts(
  redactor: Redactor,
  subject: Subject,
  asked: FieldPath,
): HiddenPart[] | undefined {
  const parts: HiddenPart[] = [];
  const shown = redactor.value(subject, undefined, (steps, cause) => {
    const path = steps.map((step) => (typeof step === 'string' ? redactor.text(step) : step));
    if (pathStartsWith(asked, path) || pathStartsWith(path, asked)) parts.push({ path, cause });
  });
  // What is hidden in an object's keys is reported at the object, and says nothing of its members.
  const isAbove = ({ path }: HiddenPart): boolean => path.length < asked.length;
  const relevant = parts.filter((part) => !isAbove(part) || valueAt(shown, part.path) === REDACTED);
  return relevant.length > 0 || valueAt(shown, asked) !== undefined ? relevant : undefined;
}

function refuse(code: string, message: string, remedy: string): LedgerError {
  return new LedgerError('invalid', code, message, { remedy });
}

/** What to remember when an admin declares the value at a path harmless. It is one value, so that no other slips through. */
export function allowanceOf(redactor: Redactor, subject: Subject, path: FieldPath): string[] {
  const leaf = valueAt(subject.value, path) ?? null;
  const place = printFieldPath(path);
  if (leaf === null)
    throw refuse('unknown_path', `There is no value at ${place}.`, 'See the attributes with: tfledger show');
  if (
    Array.isArray(leaf) ||
    isJsonObject(leaf) ||
    (typeof leaf === 'string' && embeddedJson(leaf) !== undefined)
  )
    throw refuse(
      'many_values',
      `${place} holds several values.`,
      `Name the one that is harmless, such as ${place}.dbname.`,
    );

  const causes: Cause[] = [];
  redactor.value(subject, undefined, (steps, cause) => {
    const hidden = valueAt(subject.value, steps);
    // A secret in an object's key is reported at the object, and hides none of its members.
    const isWhole =
      cause.secret === undefined || (typeof hidden === 'string' && cause.secret === hidden.trim());
    if (!pathStartsWith(path, steps) || (steps.length < path.length && !isWhole)) return;
    causes.push(steps.length < path.length ? { reason: 'marked' } : cause);
  });
  if (causes.length === 0)
    throw refuse('not_hidden', `Nothing at ${place} is hidden.`, 'There is nothing to allow.');
  if (causes.some(({ reason }) => reason === 'unreadable'))
    throw refuse(
      'unreadable_value',
      `${place} holds compressed data that cannot be inspected.`,
      'An admin can see it with --reveal.',
    );
  const found = new Set(causes.flatMap(({ secret }) => secret ?? []));
  if (found.size > 1) {
    const remedy = 'Allow the harmless one where it comes from, which "tfledger secrets explain" tells.';
    throw refuse('many_values', `${place} holds ${found.size} different secrets.`, remedy);
  }
  const texts = found.size > 0 ? [...found] : formsOf(subject.type, path, leaf);
  return [...texts, placeOf(subject.type, path, leaf)];
}
