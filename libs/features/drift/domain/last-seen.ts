import { APPLY_OPERATION } from '#features/states';
import type { ObjectChange } from '#terraform';

export const READING_OPERATIONS = [APPLY_OPERATION, 'OperationTypeRefresh'];

/** Where the values in a version came from. */
export interface VersionSource {
  readonly time: string;
  /** `unrefreshed`: an apply that may have rewritten an object which it had not read. `other` includes the unknown. */
  readonly by: 'apply' | 'unrefreshed' | 'rollback' | 'other';
}

export interface ObjectPast {
  readonly first: VersionSource;
  readonly latest: VersionSource;
  readonly action: ObjectChange['kind'];
  /** The last checks of its present address, and of the whole state. */
  readonly checks: { readonly address?: string; readonly whole?: string };
}

export const newest = (times: readonly (string | false | undefined)[]): string | undefined =>
  times
    .filter((time) => typeof time === 'string')
    .sort()
    .at(-1);

/** A check counts only if the object was in the state then and, for one by address, stood there. */
export function lastCheck({
  first,
  latest,
  action,
  checks: { address = '', whole = '' },
}: ObjectPast): string | undefined {
  const stoodSince = action === 'moved' ? latest.time : first.time;
  return newest([address >= stoodSince && address, whole >= first.time && whole]);
}

/** Never later than the truth: a plain apply reads what it leaves unchanged too, but does not say so. */
export function lastSeen(past: ObjectPast): string | undefined {
  const { first, latest, action } = past;
  return newest([
    lastCheck(past),
    (first.by === 'apply' || first.by === 'unrefreshed') && first.time,
    latest.by === 'apply' && action === 'updated' && latest.time,
  ]);
}

/** Whether its values were set without its provider, and nothing has looked at it since. */
export function isEditedUnseen(past: ObjectPast): boolean {
  const { latest, action } = past;
  const isEdited = latest.by === 'rollback' || (latest.by === 'other' && action === 'updated');
  return isEdited && (lastCheck(past) ?? '') < latest.time;
}
