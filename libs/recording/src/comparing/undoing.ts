import { jsonEqual } from '#core';
import { diffValues, pathStartsWith, printFieldPath, type ResourceChange } from '#terraform';

/** Whether a planned change puts back some of what an applied one, at the same address, did. */
export function undoes(planned: ResourceChange, applied: ResourceChange): boolean {
  const broughtIt = applied.before === null || (applied.movedFrom ?? applied.importing) !== undefined;
  if (planned.after === null) return broughtIt;
  if (planned.before === null) return applied.after === null;
  if (applied.before === null || applied.after === null) return false;

  const unknown = [...planned.unknown, ...applied.unknown];
  const made = new Map(
    diffValues(applied.before, applied.after).map((change) => [printFieldPath(change.path), change]),
  );
  return diffValues(planned.before, planned.after).some(({ path, after }) => {
    const change = made.get(printFieldPath(path));
    return change && jsonEqual(change.before, after) && !unknown.some((one) => pathStartsWith(path, one));
  });
}
