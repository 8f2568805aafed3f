import { isJsonObject, jsonEqual, ownValue } from '#core';
import type { WriteOnlyValuesOf } from '#features/runs';
import {
  canonicalJson,
  unorderedText,
  valueAt,
  type Plan,
  type ResourceChange,
  type WriteOnlyValues,
} from '#terraform';
import type { Observation } from './events.js';
import { isHarmless, isReal, judge, judgeDrift, overallKind } from './judge.js';

/** The last successful apply's plan, while nothing has looked at the objects since. */
export interface LastApply {
  readonly plan: Plan;
  /** False once a refresh has been made since: drift that comes later is a new act, not a recurrence. */
  readonly unrefreshedSince: boolean;
}

/** Equal for repeats: real differences by their values, harmless ones only by their kind. */
export function signatureOf(observation: Pick<Observation, 'before' | 'after' | 'unreadables'>): string {
  const judgements = judgeDrift(observation);
  const real = judgements.filter(({ kind }) => isReal(kind));
  return real.length > 0
    ? canonicalJson(real.map(({ path }) => [[...path], unorderedText(valueAt(observation.after, path))]))
    : overallKind(judgements);
}

function currentObjects(changes: readonly ResourceChange[]): Map<string, ResourceChange> {
  const current = changes.filter(({ mode, deposed }) => mode === 'managed' && deposed === undefined);
  return new Map(current.map((change) => [change.address, change]));
}

/** The attributes that an update sets to a known value. The rest of its diff is the provider's doing. */
function settings({ action, before, after, unknown }: ResourceChange): string[] {
  if ((action !== 'update' && action !== 'replace') || !isJsonObject(before) || !isJsonObject(after))
    return [];
  const open = new Set(unknown.map(([name]) => name));
  return Object.keys(after).filter(
    (name) => !open.has(name) && !jsonEqual(ownValue(before, name), after[name]),
  );
}

function wanted(change: ResourceChange): Record<string, string> {
  return Object.fromEntries(
    settings(change).map((name) => [name, unorderedText(valueAt(change.after, [name]))]),
  );
}

function ofDrift(drift: ResourceChange, unreadables: WriteOnlyValues): Observation {
  const { type, before, after, beforeSensitive: beforeMarks, afterSensitive: afterMarks } = drift;
  return {
    address: drift.movedFrom ?? drift.address,
    type,
    before,
    after,
    beforeMarks,
    afterMarks,
    unreadables,
  };
}

/** State holds what the API says, so there is no drift; yet the same update is planned again. */
function ofUpdate(update: ResourceChange, unreadables: WriteOnlyValues): Observation {
  const only = (value: ResourceChange['after']): Observation['after'] =>
    Object.fromEntries(settings(update).map((name) => [name, valueAt(value, [name]) ?? null]));
  const { address, type, afterSensitive: beforeMarks, beforeSensitive: afterMarks } = update;
  return {
    address,
    type,
    before: only(update.after),
    after: only(update.before),
    beforeMarks,
    afterMarks,
    unreadables,
    planned: true,
  };
}

/** Everything in a plan that differs from what was expected, also what the plan's text leaves out. */
export function observe(plan: Plan, writeOnlyOf: WriteOnlyValuesOf, last?: LastApply): Observation[] {
  const [changes, drift] = [currentObjects(plan.changes), currentObjects(plan.drift)];
  const [applied, appliedDrift] = [
    currentObjects(last?.plan.changes ?? []),
    currentObjects(last?.plan.drift ?? []),
  ];

  const observations = [...drift.values()].flatMap((found): Observation[] => {
    const observation = ofDrift(found, writeOnlyOf(found));
    if (judgeDrift(observation).length === 0) return [];
    const [fix, earlier] = [applied.get(found.address), appliedDrift.get(found.address)];
    const recurs =
      last?.unrefreshedSince &&
      earlier &&
      signatureOf({ ...earlier, unreadables: observation.unreadables }) === signatureOf(observation);
    const recurring = recurs && fix ? settings(fix) : [];
    return [recurring.length > 0 ? { ...observation, recurring } : observation];
  });

  const byAddress = new Map(observations.map((observation) => [observation.address, observation]));
  for (const [address, update] of changes) {
    const earlier = applied.get(address);
    const recurring = settings(update);
    if (!earlier || recurring.length === 0 || !jsonEqual(wanted(earlier), wanted(update))) continue;
    const drifted = byAddress.get(address);
    const unreadables = writeOnlyOf(update);
    // A real change made outside after a clean refresh is somebody's act, however familiar.
    if (drifted && !last?.unrefreshedSince && !isHarmless(judge(drifted.before, drifted.after, unreadables)))
      continue;
    byAddress.set(address, { ...(drifted ?? ofUpdate(update, unreadables)), recurring });
  }
  return [...byAddress.values()];
}
