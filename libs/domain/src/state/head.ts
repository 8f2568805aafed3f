import type { Aggregate, DocumentRef, EventContext } from '#core';
import type { OpenDoubts } from '../doubts/events.js';
import {
  makesVersion,
  type LockClaim,
  type StateEvent,
  type VersionEvent,
  type VersionFacts,
} from './events.js';

export interface HeldLock extends LockClaim {
  readonly actor: string;
  readonly runId?: string;
  readonly acquiredAt: string;
}

/** All that decisions about a state need. It is stored with the events, so it is part of the format. */
export interface StateHead {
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
    lastReadable: written.opaque ? readableDocument(head) : undefined,
    importBatch: event.type === 'StateImported' ? event.data.batch : undefined,
    highestSerial: higherSerial(head.highestSerial, written.serial),
    deleted: undefined,
  };
}

function evolve(head: StateHead, event: StateEvent, { actor, runId, time }: EventContext): StateHead {
  if (makesVersion(event)) return withVersion(head, event);
  switch (event.type) {
    case 'LockAcquired':
      return { ...head, lock: { ...event.data, actor, runId, acquiredAt: time } };
    case 'LockReleased':
    case 'LockForced':
      return { ...head, lock: undefined };
    case 'StateDeleted':
      return { ...head, deleted: true };
    case 'StatePurged':
      return { generation: event.data.generation + 1 };
    case 'WriteRejected':
      return { ...head, rejections: event.data.number };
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
