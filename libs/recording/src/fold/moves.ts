import { parseAddress, parseProviderAddress, type DraftObject, type StateDraft } from '#terraform';
import { isSameObject } from './compare-objects.js';
import type { PlannedRun } from './planned-run.js';

/**
 * Makes the plan's moves whose source is still there and whose target is free. The engine moves a resource or
 * a module only to where nothing is, and destroys what it could not move. So the moves must be saved with any new object.
 */
export function makePendingMoves(state: StateDraft, plan: PlannedRun): void {
  for (const { from, to } of plan.moves) {
    if (state.at(from).length === 0 || state.at(to).length > 0) continue;
    const moved = afterMove(state.at(from), plan, from, to);
    if (!moved) continue;
    state.set(from, []);
    state.set(to, moved);
  }
}

/** Only a provider can convert an object to another type. The plan has the result, if it was planned from this object. */
function afterMove(
  objects: readonly DraftObject[],
  plan: PlannedRun,
  from: string,
  to: string,
): readonly DraftObject[] | undefined {
  const isConverted =
    parseAddress(from).type !== parseAddress(to).type ||
    objects.some(({ provider }) => parseProviderAddress(provider)?.source !== plan.providerSource(to));
  if (!isConverted) return objects;
  const planned = plan.previous.at(from);
  return objects.every((object) => planned.some((old) => isSameObject(object, old)))
    ? plan.prior.at(to)
    : undefined;
}
