import type { ListedVersion } from '#contract';
import type { StoredVersion } from './source.js';

const REPLACEABLE = 'null:';

/** S3 calls every write "null" while versioning is off, so its content and time must tell them apart. */
export function idOfNullVersion(time: string, etag = 'deleted'): string {
  return `${REPLACEABLE}${time}:${etag.replaceAll('"', '')}`;
}

export const isNullVersion = (id: string): boolean => id.startsWith(REPLACEABLE);

/** The versions that come after the last one that was dealt with. */
export function pendingVersions(
  versions: readonly StoredVersion[],
  listed: ListedVersion | undefined,
): readonly StoredVersion[] {
  if (!listed) return versions;
  const at = versions.findLastIndex(({ id }) => id === listed.id);
  if (at !== -1) return versions.slice(at + 1);

  // It is gone. A lifecycle rule takes the oldest first, so what shares its second is later; beside a null version it is earlier.
  const first = versions.findIndex(({ time }) =>
    isNullVersion(listed.id) ? time > listed.time : time >= listed.time,
  );
  // Removing the newest version makes an old one current again.
  return versions.slice(first);
}
