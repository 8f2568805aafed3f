import type { PayloadRef } from '#core';
import { isFromOtherBranch, lastTappedRun, runsOf, type LoadedRun, type RecordedPlan } from '#features/runs';
import { selector, type Derivation } from '#features/states';
import { breathing } from '#store';
import type { Plan } from '#terraform';
import { DriftChanges, type DriftEvents } from './changes.js';
import { isAlike } from './domain/judge.js';
import { PlannedObjects } from './planned-objects.js';
import { unreadApplies } from './unread-applies.js';

/** The addresses that a plan refreshed; undefined for all. What it cannot vouch for is left out. */
async function lookedAt(
  { ledger }: Derivation,
  recorded: RecordedPlan,
  plan: Plan,
  { unread, prior }: PlannedObjects,
): Promise<string[] | undefined> {
  const drifted = plan.drift.map(({ address }) => address);
  if (!(recorded.refreshed || unread) || plan.errored || recorded.mode === 'destroy') return drifted;
  const withDrifted = (addresses: readonly string[]): string[] => [
    ...new Set([...drifted, ...addresses.filter((address) => !unread?.has(address))]),
  ];
  if (!recorded.targeting) return unread && withDrifted([...prior.keys()]);
  const { targets } = await ledger.vaults.getJson<{ targets: string[] }>(recorded.targeting);
  const isTarget = selector(targets.map((target) => target.replace(/^resource\./, '')));
  const targeted =
    targets.length === 0
      ? []
      : plan.prior.filter(({ address }) => isTarget({ address, tainted: false, provider: '-' }));
  return withDrifted([...plan.changes, ...targeted].map(({ address }) => address));
}

/** A plan from another branch tells only what its refresh saw, so that is judged as the last plan that counted would. */
export async function plannedObjects(
  { tables, ledger, source, position }: Derivation,
  run: LoadedRun,
  plan: Plan,
  counts: boolean,
): Promise<PlannedObjects> {
  const runs = runsOf(ledger);
  const { records } = await runs.history(run);
  if (counts) return new PlannedObjects(plan, records);
  const last = lastTappedRun(tables, source.state, position, run.id);
  return new PlannedObjects(
    plan,
    records,
    last === undefined ? [] : (await runs.history(await runs.load(last))).records,
  );
}

export async function afterPlan(
  derivation: Derivation,
  run: LoadedRun,
  recorded: RecordedPlan,
  json: PayloadRef,
): Promise<DriftEvents> {
  const { tables, ledger, vault, facts } = derivation;
  // Another write came before the plan was recorded, so its differences are from a state that is gone.
  if (facts.version !== recorded.version) return [];
  const plan = await runsOf(ledger).plan(json);
  const counts = !isFromOtherBranch(tables, run.id);
  const objects = await plannedObjects(derivation, run, plan, counts);
  const looked = await lookedAt(derivation, recorded, plan, objects);
  if (looked?.length === 0) return [];

  const normal = counts && recorded.mode === 'normal' && !plan.errored;
  const changes = await DriftChanges.open(derivation);
  const breathe = breathing();
  for (const address of looked ?? new Set([...objects.drift.keys(), ...objects.prior.keys()])) {
    const stored = objects.storedAddress(address);
    const look = (objects.drift.has(address) || changes.tracked.has(stored)) && objects.look(address);
    if (!look) continue;
    // While state lacks the value, it is the apply that takes it.
    const configured =
      normal && isAlike(look.stored, look.real, look.unreadables) ? objects.configured(address) : undefined;
    changes.see({
      ...look,
      address: stored,
      configured,
      planned: normal ? objects.changes.get(address) : undefined,
    });
    await breathe();
  }
  const stored = new Set(
    [...objects.drift.keys(), ...objects.prior.keys()].map((address) => objects.storedAddress(address)),
  );
  if (normal && !looked) objects.endAbandoned(changes, (address) => stored.has(address));

  const addresses = looked && (await vault.putJson(looked.map((address) => objects.storedAddress(address))));
  return [
    ...(await changes.events(await unreadApplies(derivation, changes.observed))),
    { type: 'DriftChecked', data: { ...facts, normal, looked: addresses } },
  ];
}
