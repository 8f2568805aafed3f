import { isJsonObject, jsonEqual, type JsonValue } from '#core';
import { diffValues, valueAt, type FieldPath } from '#terraform';
import type { Observation } from './events.js';
import { isAlike, isHarmless, isReal, judgeDrift, unmatched, type Judgement } from './judge.js';

/** A set's items stand in any order, so a diff may pair others in one list than in the next. Both readings count. */
function itemChanges(
  before: JsonValue | undefined,
  after: JsonValue | undefined,
): { before?: JsonValue; after?: JsonValue }[] {
  if (before === null && isJsonObject(after)) return [...diffValues({}, after), { before, after }];
  if (before === null && Array.isArray(after)) return [...itemChanges([], after), { before, after }];
  if (!Array.isArray(before) || !Array.isArray(after)) return diffValues(before, after);
  const [gone, added] = [unmatched(before, after), unmatched(after, before)];
  return [
    ...diffValues(before, after),
    ...gone.map((item) => ({ before: item })),
    ...added.map((item) => ({ after: item })),
  ];
}

function absorbedAt(
  drift: Observation,
  { path, kind }: Judgement,
  before: JsonValue,
  after: JsonValue,
): FieldPath[] {
  const [was, found, now] = [valueAt(before, path), valueAt(drift.after, path), valueAt(after, path)];
  if (jsonEqual(was, now)) return [];
  // A list that is shuffled on every read reaches state in yet another order.
  const expected = valueAt(drift.before, path);
  const isAll = isReal(kind)
    ? isAlike(expected, was, drift.unreadables) && isAlike(found, now, drift.unreadables)
    : [found, was].some((side) => isAlike(side, now, drift.unreadables));
  if (isAll) return [path];
  const outside = itemChanges(expected, found);
  return diffValues(was, now)
    .filter((change) =>
      outside.some((other) => jsonEqual(change.before, other.before) && jsonEqual(change.after, other.after)),
    )
    .map((change) => [...path, ...change.path]);
}

/** The paths at which an object's change in state, from `before` to `after`, only took in the drift. */
export function absorbedPaths(drift: Observation, before: JsonValue, after: JsonValue): FieldPath[] {
  return judgeDrift(drift).flatMap((judgement) => absorbedAt(drift, judgement, before, after));
}

/** Whether a new version takes a finding's change into state. `after` is undefined when it drops the object. */
export function isAbsorbed(drift: Observation, before: JsonValue, after: JsonValue | undefined): boolean {
  if (after === undefined || drift.after === null) return after === undefined && drift.after === null;
  const judgements = judgeDrift(drift);
  const deciding = isHarmless(judgements) ? judgements : judgements.filter(({ kind }) => isReal(kind));
  return (
    !drift.planned && deciding.some((judgement) => absorbedAt(drift, judgement, before, after).length > 0)
  );
}
