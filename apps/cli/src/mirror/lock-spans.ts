import { isJsonObject, orUndefined, parseJson } from '#core';
import { isNullVersion } from './pending.js';
import type { StoredVersion } from './source.js';

/** The operation of the lock that `tfledger migrate` leaves. */
export const MIGRATION_OPERATION = 'tfledger migrate';

const NEVER_WRITES = ['OperationTypePlan'];
const MAX_LABEL_LENGTH = 400;
const FOREVER = '9999';

/** The seconds in which a lock may have stood, both ends included. */
export interface LockSpan {
  readonly from: string;
  readonly to: string;
  /** Absent where the history lacks the lock or its release, so that nothing is known for sure. */
  readonly lock?: StoredVersion;
}

/** What the engine says of a lock. */
export interface LockInfo {
  readonly id?: string;
  readonly who?: string;
  readonly operation?: string;
  readonly created?: string;
  readonly note?: string;
}

export function readLockInfo(text: string): LockInfo {
  const parsed = orUndefined(() => parseJson(text));
  const field = (name: string): string | undefined => {
    const value = isJsonObject(parsed) ? parsed[name] : undefined;
    return typeof value === 'string' && value !== '' ? value.slice(0, MAX_LABEL_LENGTH) : undefined;
  };
  return {
    id: field('ID'),
    who: field('Who'),
    operation: field('Operation'),
    created: field('Created'),
    note: field('Info'),
  };
}

/** Locks and releases alternate, which orders them even within one second. The spans come in order too. */
export function lockSpans(history: readonly StoredVersion[]): LockSpan[] {
  const locks = history.filter(({ handle }) => handle !== undefined);
  const releases = history.filter(({ handle }) => handle === undefined).reverse();
  const spans: LockSpan[] = [];
  const passReleasesBefore = (time: string): void => {
    for (let release = releases.at(-1); release && release.time < time; release = releases.at(-1)) {
      spans.push({ from: spans.at(-1)?.to ?? '', to: release.time });
      releases.pop();
    }
  };
  for (const [index, lock] of locks.entries()) {
    passReleasesBefore(lock.time);
    const next = locks[index + 1]?.time ?? FOREVER;
    const release = (releases.at(-1)?.time ?? FOREVER) <= next ? releases.pop() : undefined;
    // A null version may have replaced the release that belongs to this lock.
    const isKnown = release ? !isNullVersion(release.id) : next === FOREVER;
    spans.push({ from: lock.time, to: release?.time ?? next, lock: isKnown ? lock : undefined });
  }
  passReleasesBefore(FOREVER);
  return spans;
}

export function spansAt(spans: readonly LockSpan[], time: string): LockSpan[] {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((spans[middle] as LockSpan).to < time) low = middle + 1;
    else high = middle;
  }
  while (high < spans.length && (spans[high] as LockSpan).from <= time) high++;
  return spans.slice(low, high);
}

/** Of the locks that stood in a write's second, the one that it was made under. Undefined unless only one can be. */
export function writerAmong(locks: readonly LockInfo[]): LockInfo | undefined {
  const [only, another] = locks.filter(({ operation = '' }) => !NEVER_WRITES.includes(operation));
  return another || only?.operation === MIGRATION_OPERATION ? undefined : only;
}
