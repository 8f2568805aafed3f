import { groupBy } from '#core';
import {
  deposedKey,
  equalIgnoringOrder,
  identifyingId,
  idOf,
  isTainted,
  parseAddress,
  type DraftObject,
  type StateDraft,
} from '#terraform';
import { mutationsOf, seenByTap, type Mutation } from '../mutations.js';
import type { RunRecord } from '../records.js';
import { allHaveSameContent, distinctIdOf, haveSameAttributes } from './compare-objects.js';
import type { FoldInput } from './fold.js';
import type { PlannedRun } from './planned-run.js';

/** The first record that the apply's engine caused. By then it held its backend's lock, and had found the plan fresh. */
export function firstWorkOfApply(records: readonly RunRecord[]): RunRecord | undefined {
  const start = records.findIndex(({ type }) => type === 'ApplyStarted');
  return start === -1
    ? undefined
    : records.slice(start).find(({ type }) => type === 'CallStarted' || type === 'EngineReported');
}

/** Where the tap has every answer, an object must be one that was there or one that a provider returned. */
function comesFrom(
  mutations: readonly Mutation[],
  old: readonly DraftObject[],
  object: DraftObject,
): boolean {
  const id = distinctIdOf(object);
  if (id === undefined || mutations.some(({ call, outcome }) => !call && outcome !== 'failed')) return true;
  const answered = mutations.map(({ answer }) => identifyingId(idOf(answer?.object?.value ?? undefined)));
  return [...answered, ...old.map(distinctIdOf)].includes(id);
}

/** Whether the object has the very values that the mutation left, as far as those were recorded. */
function isResultOf(plan: PlannedRun, address: string, mutation: Mutation, object: DraftObject): boolean {
  const { operation, outcome, call, answer, report } = mutation;
  const { attributes } = object.instance;
  const mayTaint = operation === 'create' && (outcome !== 'succeeded' || report?.event !== 'apply_complete');
  if (operation === 'delete' || (isTainted(object) && !mayTaint)) return false;
  if (call) return equalIgnoringOrder(attributes, answer?.object?.value);
  const id = idOf(attributes);
  if (report?.idKey === 'id' && report.idValue !== id) return false;
  const builtIn = plan.isBuiltIn(address) ? plan.builtInObject(address, id) : undefined;
  return !builtIn || isTainted(object) || equalIgnoringOrder(attributes, builtIn.value);
}

/**
 * Whether the run accounts for every managed object of a state that its backend now holds. The backend does not say who
 * wrote it, and anything that another writer added, changed or removed rules the run out. Unless the engine has just
 * ended, somebody may have changed the same objects since, so then their values must fit too.
 */
export function accountsFor(
  { plan, records, tapped }: Omit<FoldInput, 'saved'>,
  stored: StateDraft | undefined,
  found: StateDraft,
  { hasJustEnded }: { readonly hasJustEnded: boolean },
): boolean {
  const mutations = mutationsOf(
    records,
    seenByTap(records, tapped, (address) => plan.providerSource(address)),
  );
  const byAddress = groupBy(mutations, ({ address = '' }) => address);
  const moved = new Set(plan.moves.flatMap(({ from, to }) => [from, to]));
  const { prior } = plan;

  return [...new Set([...prior.addresses(), ...found.addresses()])].every((address) => {
    const { mode, type } = parseAddress(address);
    const [objects, planned, before] = [found.at(address), prior.at(address), stored?.at(address) ?? []];
    if (mode !== 'managed' || moved.has(address)) return true;
    if (allHaveSameContent(objects, planned) || allHaveSameContent(objects, before)) return true;
    const old = [...planned, ...before];
    const unplaced = byAddress.get('')?.filter(({ call }) => call?.resourceType === type) ?? [];
    const own = [...(byAddress.get(address) ?? []), ...unplaced];
    if (own.length > 0 && hasJustEnded) return objects.every((object) => comesFrom(own, old, object));
    if (own.length > 0) {
      const isKept = (object: DraftObject): boolean =>
        old.some((one) => isTainted(one) === isTainted(object) && haveSameAttributes(one, object));
      return objects.length === 0
        ? own.some(({ operation }) => operation === 'delete')
        : objects.every(
            (object) => isKept(object) || own.some((one) => isResultOf(plan, address, one, object)),
          );
    }
    // Without a call, the engine forgets an object, or deposes one whose replacement it is about to create.
    const change = plan.change(address);
    if (objects.length < planned.length)
      return planned.some((one) => plan.change(address, deposedKey(one))?.forgets);
    return (
      change?.createsFirst === true &&
      objects.every((object) => old.some((one) => haveSameAttributes(one, object)))
    );
  });
}
