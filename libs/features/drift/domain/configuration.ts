import { isJsonObject, jsonEqual, type JsonValue } from '#core';
import { childAt, isEmptyValue, unorderedText, valueAt, type ResourceChange } from '#terraform';
import type { Judgement } from './judge.js';

/** Past this many items, pairing each with each costs too much, and the list is taken to differ. */
const MAX_PAIRED_ITEMS = 300;

type Maybe = JsonValue | undefined;

/** The attributes that a change sets to a known value. The rest of its diff is the provider's doing. */
export function settings({ action, before, after, unknown }: ResourceChange): string[] {
  if (!['create', 'update', 'replace'].includes(action) || !isJsonObject(after)) return [];
  const open = new Set(unknown.map(([name]) => name));
  return Object.keys(after).filter(
    (name) => !open.has(name) && !jsonEqual(childAt(before, name) ?? null, after[name]),
  );
}

/** Whether a real value is the configured one, but for the parts that the configuration leaves to the provider. */
function agrees(configured: Maybe, real: Maybe): boolean {
  if (isEmptyValue(configured) || unorderedText(configured) === unorderedText(real)) return true;
  if (isJsonObject(configured))
    return Object.entries(configured).every(([key, value]) => agrees(value, childAt(real, key)));
  if (!Array.isArray(configured) || !Array.isArray(real)) return false;
  if (configured.length !== real.length || real.length > MAX_PAIRED_ITEMS) return false;
  return real.every((item) => configured.some((candidate) => agrees(candidate, item)));
}

/** What a normal plan knows of the configuration of one object. */
export interface Configured {
  readonly change: ResourceChange;
  /** As the provider was sent it. */
  readonly values: JsonValue;
  /** The attributes that the provider may fill in. */
  readonly defaulted: readonly string[];
}

/** Whether the configuration asks for the value that was found. No planned change is not enough: it may not manage the attribute. */
export function takesValue(
  { change, values, defaulted }: Configured,
  real: JsonValue,
  { path }: Judgement,
): boolean {
  const name = String(path[0]);
  if (change.action !== 'no-op' && (change.action !== 'update' || settings(change).includes(name)))
    return false;
  // The provider plans this one from `tags` and its own default tags.
  if (name === 'tags_all') return true;
  const [configured, found] = [valueAt(values, path), valueAt(real, path)];
  if (!isEmptyValue(configured)) return agrees(configured, found);
  return isEmptyValue(found) && (!defaulted.includes(name) || !isEmptyValue(childAt(values, name)));
}
