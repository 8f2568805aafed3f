import {
  deposedKey,
  equalIgnoringOrder,
  identifyingId,
  idOf,
  parseAddress,
  type DraftObject,
} from '#terraform';
import type { Mutation } from '../mutations.js';
import { distinctIdOf } from './compare-objects.js';
import type { PlannedRun } from './planned-run.js';
import type { Snapshot } from './snapshot.js';

interface SavedEffect {
  readonly address: string;
  readonly object: DraftObject;
  readonly isGone: boolean;
}

/**
 * The answered calls without an address whose effect the snapshot does not show. Such calls are for objects
 * that look alike, so one saved effect accounts for one call only.
 */
export function unsavedUnattributed(
  unattributed: readonly Mutation[],
  attributed: ReadonlyMap<string, readonly Mutation[]>,
  plan: PlannedRun,
  snapshot: Snapshot,
): Mutation[] {
  const effective = unattributed.filter(({ operation, outcome, answer }) =>
    outcome === 'failed' ? operation !== 'delete' && answer?.object?.value : outcome !== 'pending',
  );
  if (effective.length === 0 || snapshot.isFinal) return [];
  const unclaimed = savedEffects(plan, snapshot).filter(
    ({ address, object, isGone }) =>
      !attributed
        .get(address)
        ?.some(({ operation, call }) =>
          operation === 'delete' ? isGone && call?.deposed === deposedKey(object) : !isGone,
        ),
  );
  return effective.filter((mutation) => {
    const index = unclaimed.findIndex((effect) => isEffectOf(mutation, effect));
    if (index >= 0) unclaimed.splice(index, 1);
    return index < 0;
  });
}

function savedEffects(plan: PlannedRun, snapshot: Snapshot): SavedEffect[] {
  const written = snapshot.addresses().flatMap((address) => {
    const object = snapshot.written(address);
    return object ? [{ address, object, isGone: false }] : [];
  });
  const gone = plan.prior.addresses().flatMap((address) =>
    plan
      .plannedDeletesAt(address)
      .filter((object) => snapshot.lacks(address, object))
      .map((object) => ({ address, object, isGone: true })),
  );
  return [...written, ...gone];
}

function isEffectOf(
  { operation, call, answer }: Mutation,
  { address, object, isGone }: SavedEffect,
): boolean {
  const { attributes } = object.instance;
  if (operation !== 'delete') return !isGone && equalIgnoringOrder(attributes, answer?.object?.value);
  return (
    isGone &&
    parseAddress(address).type === call?.resourceType &&
    distinctIdOf(object) === identifyingId(idOf(call.request?.prior?.value))
  );
}
