import { LedgerError } from '#core';
import type {
  ObjectList,
  ObjectsEvent,
  RejectionReason,
  StateContent,
  StateEvent,
  VersionFacts,
  WriteIntent,
  WriteRejected,
} from './events.js';
import { currentVersion, rejectionPrint, type StateHead } from './head.js';
import { requireUnlocked, traceOf } from './locking.js';
import { requireHosted } from './mirror-head.js';

/** A stored file that is not yet a version, with what it would do to the state's objects. */
export interface Draft {
  readonly content: StateContent;
  readonly consequences: readonly { readonly type: ObjectsEvent['type']; readonly objects: ObjectList }[];
}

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

/** What the state's protections say of a write. One that is `flagged` is taken, and marked as unapproved. */
export type WriteStanding = 'allowed' | 'flagged' | 'refused';

/** It goes into the same append as the next version. */
export function unapprovedWrite(head: StateHead): StateEvent {
  return { type: 'UnapprovedWriteFound', data: { version: (head.latest?.version ?? 0) + 1 } };
}

export interface Write {
  readonly actor: string;
  readonly lockId?: string;
  readonly intent: WriteIntent;
  /** It comes from a run that is over. */
  readonly fenced?: boolean;
  readonly standing?: WriteStanding;
}

function rejectionOf(
  head: StateHead,
  content: StateContent,
  { lockId, intent, fenced, standing }: Write,
): RejectionReason | undefined {
  if (head.mirror) return 'mirrored';
  if (head.leadsTo !== undefined) return 'bound';
  if (fenced) return 'fenced';
  if (lockId !== head.lock?.id) return lockId === undefined ? 'locked' : 'stale-lock';
  if (standing === 'refused') return 'unapproved';
  const current = currentVersion(head);
  return current && intent === 'normal' ? forkOf(current, content) : undefined;
}

/** Whether a write only repeats the one that made the current version. */
export function repeatsCurrent(head: StateHead, digest: string, lockId: string | undefined): boolean {
  if (head.mirror || currentVersion(head)?.digest !== digest) return false;
  // An engine that began on an empty state, and lost its lock, posts the version that another has written
  // since. Only a refusal makes it save its own, as errored.tfstate.
  return lockId === undefined || lockId === head.lock?.id || lockId === head.latestLockId;
}

export interface WriteDecision {
  readonly events: StateEvent[];
  readonly rejection?: Pick<WriteRejected['data'], 'number' | 'reason'>;
}

/** A refused write may describe objects that exist nowhere else, so a refusal is an event too. */
export function decideWrite(head: StateHead, draft: Draft, write: Write): WriteDecision {
  const { content } = draft;
  const { lockId, intent } = write;
  const reason = rejectionOf(head, content, write);
  if (!reason) {
    const events = versionEvents(head, draft, (written) => ({
      type: 'StateWritten',
      data: { written, intent, ...traceOf(head.lock) },
    }));
    return { events: write.standing === 'flagged' ? [...events, unapprovedWrite(head)] : events };
  }
  // The engine also repeats a write whose refusal it did not hear.
  const print = rejectionPrint(write.actor, { content, lockId, reason });
  const earlier = head.pastRejections?.find((past) => past.print === print);
  const rejection = { number: earlier?.number ?? (head.rejections ?? 0) + 1, reason };
  return {
    rejection,
    events: earlier ? [] : [{ type: 'WriteRejected', data: { ...rejection, content, lockId } }],
  };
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
  requireHosted(head, 'Import the files under another name, or push them to that backend with the engine.');
  requireUnlocked(head);
  const current = currentVersion(head);
  if (!current || replace || head.importBatch === batch) return;
  throw new LedgerError('conflict', 'state_not_empty', `The state already has version ${current.version}.`, {
    remedy:
      'Import into a new state, or pass --replace to add these files after it and make the last one current.',
  });
}
