import type { DoubtEvidence } from '#contract';
import { isJsonObject, jsonEqual } from '#core';
import { withoutKeys, type Plan, type ResourceChange } from '#terraform';

/** Whether the change plans every text and number that was sent and that it knows. */
function sendsTheSame({ planned }: DoubtEvidence, { after }: ResourceChange): boolean {
  return Object.entries(isJsonObject(after) ? after : {}).every(([name, value]) => {
    const sent = planned?.value?.[name] ?? null;
    return sent === null || typeof sent === 'object' || jsonEqual(sent, value);
  });
}

/** The doubts whose create the plan would make again, at their own address or, after a renaming, at another. */
export function repeatsIn(
  plan: Plan,
  isNarrowed: boolean,
  doubts: readonly DoubtEvidence[],
): DoubtEvidence[] {
  const creates = plan.changes.filter(
    ({ action }) => action === 'replace' || action.split('+').includes('create'),
  );
  const planned = new Set(plan.changes.map(({ address }) => address));
  const blocks = new Set(plan.resources.map(({ address }) => address));
  const isGone = (address: string): boolean =>
    !planned.has(address) && !(isNarrowed && blocks.has(withoutKeys(address)));
  return doubts.filter((doubt) => {
    const { operation, address, resourceType } = doubt;
    if (operation !== 'create') return false;
    return address === null || isGone(address)
      ? creates.some((change) => change.type === resourceType && sendsTheSame(doubt, change))
      : creates.some((change) => change.address === address);
  });
}
