import { jsonEqual } from '#core';
import { valueAt, type FieldPath, type ResourceChange } from '#terraform';

/**
 * Whether a change gives a write-only attribute its configured value. No plan can say so, but by convention
 * a provider sends `x_wo` in an update only when `x_wo_version`, if it has one, changes.
 */
export function writesAttribute(
  { action, before, after }: Pick<ResourceChange, 'action' | 'before' | 'after'>,
  path: FieldPath,
): boolean {
  if (action !== 'update') return action === 'create' || action === 'replace';
  const trigger = [...path.slice(0, -1), `${path.at(-1)}_version`];
  const planned = valueAt(after, trigger);
  return planned === undefined || !jsonEqual(valueAt(before, trigger), planned);
}
