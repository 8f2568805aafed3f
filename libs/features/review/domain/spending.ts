import { isFenced, type RunHead } from '#features/runs';

/**
 * Whether a cleared run is over and did nothing, as when another apply got the lock first and its plan went stale.
 * What it took, an approval or the rest of a failed run, is then free again.
 */
export function hasGivenBack(holder: RunHead, now: Date): boolean {
  if (!holder.base) return isFenced(holder, now);
  const { ending, mutatedAt, resumedBy } = holder;
  return ending !== undefined && ending.outcome !== 'succeeded' && mutatedAt === 0 && resumedBy === undefined;
}
