import { groupBy, LedgerError } from '#core';
import { idOfNullVersion } from '../pending.js';
import type { StoredVersion } from '../source.js';
import { LOCK_SUFFIX } from '../writers.js';

const MAX_VERSIONS_OF_A_KEY = 500_000;

/** A version or a delete marker. */
export interface Entry extends StoredVersion {
  readonly key: string;
  readonly isLatest: boolean;
}

interface Listed {
  readonly Key?: string;
  readonly VersionId?: string;
  readonly IsLatest?: boolean;
  readonly LastModified?: Date;
  readonly ETag?: string;
  readonly Size?: number;
}

export interface ListedObject {
  readonly key: string;
  /** Both oldest first. */
  readonly versions: StoredVersion[];
  readonly locks: StoredVersion[];
  readonly obstacle?: LedgerError;
}

/** S3's order. */
export const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

function entryOf(
  { Key = '', VersionId = 'null', IsLatest = false, LastModified, ETag, Size = 0 }: Listed,
  isMarker: boolean,
): Entry {
  const [time, isNull] = [(LastModified ?? new Date(0)).toISOString(), VersionId === 'null'];
  return {
    ...{ key: Key, isLatest: IsLatest, time, size: Size },
    id: isNull ? idOfNullVersion(time, ETag) : VersionId,
    // The newest object needs no version's id, and then no permission to read versions either.
    handle: isMarker ? undefined : isNull && IsLatest ? '' : VersionId,
    etag: isNull ? ETag : undefined,
  };
}

/** The ids in the order of the answer's text, as the SDK takes versions and delete markers apart. */
export function idsInOrder(xml: string): string[] {
  return Array.from(xml.matchAll(/<VersionId>([^<]*)</g), ([, id = '']) => id);
}

/** Each list keeps its own order, which times of whole seconds cannot give. */
function merged(
  versions: readonly Entry[],
  markers: readonly Entry[],
  rank: ReadonlyMap<string, number>,
): Entry[] {
  const isNewer = (marker: Entry, version: Entry): boolean => {
    if (marker.isLatest || version.isLatest) return marker.isLatest;
    if (marker.time !== version.time) return marker.time > version.time;
    return (rank.get(marker.id) ?? 0) < (rank.get(version.id) ?? 0);
  };
  const entries: Entry[] = [];
  let next = 0;
  for (const version of versions) {
    for (let marker = markers[next]; marker && isNewer(marker, version); marker = markers[++next])
      entries.push(marker);
    entries.push(version);
  }
  return entries.concat(markers.slice(next));
}

/** One page as S3 orders it: by key, and then newest first. */
export function entriesOf(
  page: { readonly Versions?: Listed[]; readonly DeleteMarkers?: Listed[] },
  ids: readonly string[],
): Entry[] {
  const byKey = (listed: Listed[] = [], isMarker: boolean): Map<string, Entry[]> =>
    groupBy(
      listed.map((one) => entryOf(one, isMarker)),
      ({ key }) => key,
    );
  const [versions, markers] = [byKey(page.Versions, false), byKey(page.DeleteMarkers, true)];
  const rank = new Map(ids.map((id, index) => [id, index]));
  return [...new Set([...versions.keys(), ...markers.keys()])]
    .sort(byBytes)
    .flatMap((key) => merged(versions.get(key) ?? [], markers.get(key) ?? [], rank));
}

function finished({ key, versions, locks }: ListedObject): ListedObject {
  const obstacle =
    versions.length > MAX_VERSIONS_OF_A_KEY
      ? new LedgerError(
          'too-large',
          'too_many_versions',
          `It has more than ${MAX_VERSIONS_OF_A_KEY} versions.`,
        )
      : undefined;
  return { key, versions: versions.reverse(), locks: locks.reverse(), obstacle };
}

/**
 * Joins each object's versions with those of its lock file. Other keys may come between the two, but they all begin
 * with the object's, so no more objects are open at a time than a key has bytes.
 */
export async function* objectsOf(pages: AsyncIterable<readonly Entry[]>): AsyncGenerator<ListedObject> {
  const open: ListedObject[] = [];
  for await (const page of pages) {
    for (const { key, isLatest, ...version } of page) {
      while (open.length > 0 && !key.startsWith(open.at(-1)?.key ?? ''))
        yield finished(open.pop() as ListedObject);
      const isLock = key.endsWith(LOCK_SUFFIX);
      if (!isLock && open.at(-1)?.key !== key) open.push({ key, versions: [], locks: [] });
      const list = isLock
        ? open.find((object) => object.key + LOCK_SUFFIX === key)?.locks
        : open.at(-1)?.versions;
      if (list && list.length <= MAX_VERSIONS_OF_A_KEY) list.push(version);
    }
  }
  for (const object of open.reverse()) yield finished(object);
}
