import { jsonEqual, type JsonValue } from '#core';
import { diffValues, valueAt, type FieldPath } from '#terraform';
import type { FindingEnding, Observation } from './events.js';
import { isHarmless, isReal, judge, judgeDrift, type Judgement } from './judge.js';

function absorbedAt(
  drift: Observation,
  { path, kind }: Judgement,
  before: JsonValue,
  after: JsonValue,
): FieldPath[] {
  const [was, found, now] = [valueAt(before, path), valueAt(drift.after, path), valueAt(after, path)];
  if (jsonEqual(was, now)) return [];
  // A list that is shuffled on every read reaches state in yet another order.
  if (isHarmless(judge(isReal(kind) ? found : was, now, drift.unreadables))) return [path];
  const outside = diffValues(was, found);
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

/** How a new version ends a finding, if it does. `after` is undefined when the version drops the object. */
export function endingOf(
  drift: Observation,
  before: JsonValue,
  after: JsonValue | undefined,
): FindingEnding | undefined {
  if (after === undefined) return drift.after === null ? 'absorbed' : 'superseded';
  if (drift.planned || jsonEqual(before, after)) return undefined;
  if (drift.after === null) return 'reverted';

  const judgements = judgeDrift(drift);
  const deciding = isHarmless(judgements) ? judgements : judgements.filter(({ kind }) => isReal(kind));
  if (deciding.some((judgement) => absorbedAt(drift, judgement, before, after).length > 0)) return 'absorbed';
  const kept = deciding.filter(({ path }) => jsonEqual(valueAt(before, path), valueAt(after, path)));
  // State looks the same whether an apply put the old values back or never touched them.
  if (kept.length === deciding.length) return undefined;
  return kept.length > 0 ? 'reverted' : 'superseded';
}
