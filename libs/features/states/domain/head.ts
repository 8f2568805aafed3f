import { createHash } from 'node:crypto';
import type { Aggregate, DocumentRef, EventContext } from '#core';
import type { OpenDoubts } from './doubt-events.js';
import {
  makesVersion,
  PLAN_OPERATION,
  type LockClaim,
  type StateEvent,
  type VersionEvent,
  type VersionFacts,
  type WriteRejected,
} from './events.js';
import { evolveHome, type Home } from './mirror-head.js';
import { evolveWorkspace, type WorkspaceHead } from './workspace-head.js';

export interface HeldLock extends LockClaim {
  readonly actor: string;
  readonly runId?: string;
  readonly acquiredAt: string;
  /** Further requests for it, beside `request`, that have not been withdrawn. */
  readonly repeats?: readonly string[];
}

/** A run that has had the lock, and that was not known to have ended with everything saved when another run last took it. */
export interface RunLock {
  readonly runId: string;
  readonly lock: HeldLock;
  /** The version that the engine saw when the run last took the lock; 0 for none. */
  readonly version: number;
}

/** An engine repeats a request whose answer it missed within seconds, so a few are enough to know a repeat by. */
const MAX_PAST_LOCKS = 32;
const MAX_PAST_REJECTIONS = 8;
const MAX_BROKEN_LOCKS = 8;

/** Far above the number of runs that wait for one state at a time. */
const MAX_LOCK_REQUESTS = 16;
const MAX_RUN_LOCKS = 32;

/** All that decisions about a state need. It is stored with the events, so it is part of the format. */
export interface StateHead extends Home, WorkspaceHead {
  /** Which of the state's keys encrypt new payloads. */
  readonly generation: number;
  readonly lock?: HeldLock;
  /** The newest version, even while the state is deleted. */
  readonly latest?: VersionFacts;
  /** The newest version that could be read, while `latest` is opaque. */
  readonly lastReadable?: DocumentRef;
  /** The import that `latest` came from, which may go on where it was interrupted. */
  readonly importBatch?: string;
  readonly highestSerial?: string;
  readonly deleted?: boolean;
  readonly rejections?: number;
  /** They outlast a deletion, as their objects would. */
  readonly doubts?: OpenDoubts;
  /** The lock that `latest` was written under. */
  readonly latestLockId?: string;
  /** The `requestPrint` of each lock's id, newest last, but for those of recorded plans. */
  readonly pastLocks?: readonly string[];
  readonly pastRejections?: readonly { readonly print: string; readonly number: number }[];
  readonly runLocks?: readonly RunLock[];
  /** The forced locks of tokens that have not locked since. Their engines may still write, and name no lock. */
  readonly brokenLocks?: readonly Pick<LockClaim, 'id' | 'tokenPrint'>[];
}

/** Tells a repeated request in few bytes, as the head is stored with every append. */
export function requestPrint(...parts: (string | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url').slice(0, 11);
}

export function rejectionPrint(
  actor: string,
  { content, lockId, reason }: Omit<WriteRejected['data'], 'number'>,
): string {
  return requestPrint(actor, content.digest, lockId, reason);
}

/** The version that the engine sees. */
export function currentVersion(head: StateHead): VersionFacts | undefined {
  return head.deleted ? undefined : head.latest;
}

/** What a new version's objects are compared with. */
export function readableDocument(head: StateHead): DocumentRef | undefined {
  return head.latest?.opaque ? head.lastReadable : head.latest?.document;
}

function higherSerial(a: string | undefined, b: string | undefined): string | undefined {
  if (a === undefined || b === undefined) return a ?? b;
  return BigInt(a) > BigInt(b) ? a : b;
}

function withVersion(head: StateHead, event: VersionEvent): StateHead {
  const { written } = event.data;
  return {
    ...head,
    latest: written,
    latestLockId: event.data.lockId,
    lastReadable: written.opaque ? readableDocument(head) : undefined,
    importBatch: event.type === 'StateImported' ? event.data.batch : undefined,
    highestSerial: higherSerial(head.highestSerial, written.serial),
    deleted: undefined,
  };
}

function withLock(head: StateHead, lock: HeldLock, endedRuns: readonly string[]): StateHead {
  const { runId } = lock;
  // A run's repeated UNLOCK is known by its token, and hourly plans would keep the list full.
  const pastLocks =
    runId !== undefined && lock.operation === PLAN_OPERATION
      ? head.pastLocks
      : [...(head.pastLocks ?? []), requestPrint(lock.id)].slice(-MAX_PAST_LOCKS);
  if (runId === undefined) return { ...head, lock, pastLocks };
  const others =
    head.runLocks?.filter((other) => other.runId !== runId && !endedRuns.includes(other.runId)) ?? [];
  const own = {
    runId,
    lock: { ...lock, note: undefined, request: undefined, tokenPrint: undefined },
    version: currentVersion(head)?.version ?? 0,
  };
  return { ...head, lock, pastLocks, runLocks: [...others, own].slice(-MAX_RUN_LOCKS) };
}

function withBrokenLock({ lock, ...head }: StateHead): StateHead {
  if (lock?.tokenPrint === undefined) return head;
  const broken = [...(head.brokenLocks ?? []), { id: lock.id, tokenPrint: lock.tokenPrint }];
  return { ...head, brokenLocks: broken.slice(-MAX_BROKEN_LOCKS) };
}

/** The lock that an engine with this token must take itself to have. */
export function lockOfToken({ lock, brokenLocks = [] }: StateHead, print: string): string | undefined {
  return [lock, ...brokenLocks].find((one) => one?.tokenPrint === print)?.id;
}

/** The requests that may have been granted. None means that the lock can no longer be withdrawn. */
export function requestsFor({ request, repeats = [] }: HeldLock): string[] {
  return request === undefined ? [] : [request, ...repeats];
}

function withRequests(lock: HeldLock, requests: readonly (string | undefined)[]): HeldLock {
  const named = requests.filter((one) => one !== undefined);
  const [request, ...repeats] =
    named.length === requests.length && named.length <= MAX_LOCK_REQUESTS ? named : [];
  return { ...lock, request, repeats: repeats.length > 0 ? repeats : undefined };
}

function evolve(head: StateHead, event: StateEvent, context: EventContext): StateHead {
  return evolveContent(
    {
      ...head,
      ...evolveHome(head, event, context, head.latest?.version ?? 0),
      ...evolveWorkspace(event),
    },
    event,
    context,
  );
}

function evolveContent(head: StateHead, event: StateEvent, { actor, runId, time }: EventContext): StateHead {
  if (makesVersion(event)) return withVersion(head, event);
  switch (event.type) {
    case 'LockAcquired': {
      const { endedRuns = [], ...claim } = event.data;
      const brokenLocks = head.brokenLocks?.filter(({ tokenPrint }) => tokenPrint !== claim.tokenPrint);
      return withLock({ ...head, brokenLocks }, { ...claim, actor, runId, acquiredAt: time }, endedRuns);
    }
    case 'LockRepeated':
      return {
        ...head,
        lock: head.lock && withRequests(head.lock, [...requestsFor(head.lock), event.data.request]),
      };
    case 'LockWithdrawn': {
      const others = head.lock && requestsFor(head.lock).filter((one) => one !== event.data.request);
      return { ...head, lock: head.lock && others && withRequests(head.lock, others) };
    }
    case 'LockReleased':
      return { ...head, lock: undefined };
    case 'LockForced':
      return withBrokenLock(head);
    case 'StateDeleted':
      return { ...head, deleted: true };
    case 'StatePurged':
      // The name may lead to another state, which is not the one purged.
      return { generation: event.data.generation + 1, leadsTo: head.leadsTo };
    case 'WriteRejected': {
      const { number } = event.data;
      const past = [...(head.pastRejections ?? []), { print: rejectionPrint(actor, event.data), number }];
      return { ...head, rejections: number, pastRejections: past.slice(-MAX_PAST_REJECTIONS) };
    }
    case 'DoubtsRaised':
    case 'DoubtsRepeated':
    case 'DoubtsSettled':
      return { ...head, doubts: event.data.open };
    default:
      return head;
  }
}

export const stateAggregate: Aggregate<StateHead, StateEvent> = {
  initial: { generation: 0 },
  evolve,
  loading: 'tail',
};
