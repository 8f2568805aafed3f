import { LedgerError } from '#core';
import { requireOwnName, type MirrorHead, type StateEvent, type StateHead } from '#features/states';

const ANOTHER_NAME = 'Give this one another name: with --state for a run, or --into for tfledger mirror.';

export function locationOf({ mirror, migratedFrom }: StateHead): string | undefined {
  return (mirror ?? migratedFrom)?.location;
}

function migrated(name: string, location: string): LedgerError {
  return new LedgerError('conflict', 'state_migrated', `${name} has moved from ${location} to tfledger.`, {
    remedy:
      'Make the backend block an empty backend "http" {}, and run "init -reconfigure". To go back, run: tfledger migrate --undo',
  });
}

/** Fails unless the state is the mirror of this location. */
export function requireMirrorOf(name: string, head: StateHead, location: string): MirrorHead {
  if (head.mirror?.location === location) return head.mirror;
  if (head.migratedFrom?.location === location) throw migrated(name, location);
  if (head.mirror) {
    const message = `${name} has the history of ${head.mirror.location}, which is not ${location}.`;
    throw new LedgerError('conflict', 'other_location', message, { remedy: ANOTHER_NAME });
  }
  throw new LedgerError('conflict', 'state_hosted', `${name} is kept in tfledger, and not at ${location}.`, {
    remedy: `To work on ${name}, make the backend block an empty backend "http" {}. ${ANOTHER_NAME}`,
  });
}

/**
 * A location does not name its S3 endpoint or its machine, since one state may be reached through several. Where another
 * of those holds another lineage, or nothing, that is another state.
 */
export function requireSameServer(
  name: string,
  head: StateHead,
  server: string | undefined,
  lineage: string | undefined,
): void {
  const { mirror, latest, deleted } = head;
  if (
    !mirror?.server ||
    !server ||
    server === mirror.server ||
    !latest ||
    deleted ||
    lineage === latest.lineage
  )
    return;
  const message = `${name} has the history of ${mirror.location} on ${mirror.server}, and on ${server} that is another state.`;
  throw new LedgerError('conflict', 'other_location', message, {
    remedy: `Record this one in another ledger, or give it another key. If it does take the other's place, run: tfledger delete --state ${name}`,
  });
}

/** A name on which hosted plans were only tried has no home yet. */
export function decideMirror(name: string, head: StateHead, location: string, scope: string): StateEvent[] {
  requireOwnName(head);
  const { latest, lock, doubts, rejections } = head;
  const namedWithin = scope === '*' ? undefined : scope;
  if (!(locationOf(head) ?? latest ?? lock ?? doubts ?? rejections))
    return [{ type: 'StateMirrored', data: { location, namedWithin } }];
  const mirror = requireMirrorOf(name, head, location);
  return mirror.namedWithin && !namedWithin ? [{ type: 'NameAccepted', data: { location } }] : [];
}

export function decideMigration(
  name: string,
  head: StateHead,
  location: string,
  expectedVersion: number,
): StateEvent[] {
  if (head.migratedFrom?.location === location) return [];
  requireMirrorOf(name, head, location);
  const version = head.latest?.version ?? 0;
  if (version === expectedVersion) return [{ type: 'StateMigrated', data: { location } }];
  const message = `${name} is now at version ${version}, not ${expectedVersion}. Nothing was changed.`;
  throw new LedgerError('conflict', 'state_changed', message, { remedy: 'Run tfledger migrate again.' });
}
