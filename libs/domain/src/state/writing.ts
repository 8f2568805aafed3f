import { LedgerError } from '#core';
import type {
  ObjectList,
  ObjectsEvent,
  RejectionReason,
  StateContent,
  StateEvent,
  VersionFacts,
} from './events.js';
import { currentVersion, type StateHead } from './head.js';
import { requireUnlocked, traceOf } from './locking.js';

/** A stored file that is not yet a version, with what it would do to the state's objects. */
export interface Draft {
  readonly content: StateContent;
  readonly consequences: readonly { readonly type: ObjectsEvent['type']; readonly objects: ObjectList }[];
}

/** `-force` has no flag on the wire: the lock's operation is the only sign that a fork is meant. */
const OVERWRITING_OPERATIONS = new Set(['state-push', 'migration destination state']);

/** The event that `makeEvent` builds for the next version, followed by its consequences. */
export function versionEvents(
  head: StateHead,
  draft: Draft,
  makeEvent: (written: VersionFacts) => StateEvent,
): StateEvent[] {
  const version = (head.latest?.version ?? 0) + 1;
  return [
    makeEvent({ ...draft.content, version }),
    ...draft.consequences.map(({ type, objects }): StateEvent => ({ type, data: { version, objects } })),
  ];
}

function forkOf(current: StateContent, next: StateContent): RejectionReason | undefined {
  if (current.lineage && next.lineage && current.lineage !== next.lineage) return 'other-lineage';
  if (current.serial && next.serial && BigInt(next.serial) <= BigInt(current.serial)) return 'stale-serial';
  return undefined;
}

function rejectionOf(head: StateHead, content: StateContent, lockId?: string): RejectionReason | undefined {
  if (lockId !== head.lock?.id) return lockId === undefined ? 'locked' : 'stale-lock';
  const current = currentVersion(head);
  if (!current || OVERWRITING_OPERATIONS.has(head.lock?.operation ?? '')) return undefined;
  return forkOf(current, content);
}

/** A refused write may describe objects that exist nowhere else, so a refusal is an event too. */
export function rejectWrite(
  head: StateHead,
  draft: Draft,
  reason: RejectionReason,
  lockId?: string,
): StateEvent[] {
  const number = (head.rejections ?? 0) + 1;
  return [{ type: 'WriteRejected', data: { number, reason, content: draft.content, lockId } }];
}

export function decideWrite(head: StateHead, draft: Draft, lockId?: string): StateEvent[] {
  const reason = rejectionOf(head, draft.content, lockId);
  if (reason) return rejectWrite(head, draft, reason, lockId);
  return versionEvents(head, draft, (written) => ({
    type: 'StateWritten',
    data: { written, ...traceOf(head.lock) },
  }));
}

export function decideDelete(head: StateHead, lockId?: string): StateEvent[] {
  if (lockId !== head.lock?.id) requireUnlocked(head);
  const current = currentVersion(head);
  return current ? [{ type: 'StateDeleted', data: { version: current.version } }] : [];
}

export interface ImportTerms {
  /** Identifies the whole set of files, of which this is one. */
  readonly batch: string;
  readonly replace: boolean;
}

/** Checked before a file is stored: unlike a refused write, a refused import is still on its owner's disk. */
export function requireImportable(head: StateHead, { batch, replace }: ImportTerms): void {
  requireUnlocked(head);
  const current = currentVersion(head);
  if (!current || replace || head.importBatch === batch) return;
  throw new LedgerError('conflict', 'state_not_empty', `The state already has version ${current.version}.`, {
    remedy:
      'Import into a new state, or pass --replace to add these files after it and make the last one current.',
  });
}
