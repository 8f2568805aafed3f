import { LedgerError, type EventContext, type Origin } from '#core';
import { makesVersion, type StateEvent } from './events.js';
import type { CopyFacts, StagedEdit } from './mirror-events.js';
import { requireOwnName, type WorkspaceHead } from './workspace-head.js';

const MAX_APPLIES = 32;
const MAX_STAGED = 8;

/** What decisions need of a state whose backend is another. */
export interface MirrorHead {
  readonly location: string;
  /** The limited scope of the token that named it, until a token for all states has used that name. */
  readonly namedWithin?: string;
  readonly checkedAt?: string;
  readonly listed?: CopyFacts['listed'];
  readonly server?: string;
  /** The newest version is the one that `listed` names, so whatever is listed after that is newer. */
  readonly isInOrder?: boolean;
  /** The runs whose apply has started and may still matter, oldest first. It stands in for the locks that they took elsewhere. */
  readonly applies?: readonly string[];
  /** Edits of the newest version, oldest first. At most one of them can land. */
  readonly staged?: readonly (StagedEdit & Origin)[];
}

export interface Home {
  readonly mirror?: MirrorHead;
  /** Where a hosted state was, and its last version there. */
  readonly migratedFrom?: { readonly location: string; readonly version: number };
}

function afterCopy(mirror: MirrorHead, copy: CopyFacts, time: string): MirrorHead {
  const { current, listed = mirror.listed, server = mirror.server } = copy;
  return { ...mirror, checkedAt: current ? time : mirror.checkedAt, listed, server };
}

function evolveMirror(
  mirror: MirrorHead,
  event: StateEvent,
  context: EventContext,
  version: number,
): MirrorHead {
  const { actor, runId = '', time } = context;
  if (makesVersion(event) || event.type === 'StateDeleted') {
    const { copy } = event.data;
    const copied = copy ? afterCopy(mirror, copy, time) : mirror;
    return { ...copied, isInOrder: copy?.listed !== undefined, staged: undefined };
  }
  switch (event.type) {
    case 'CopyMatched': {
      const { copy } = event.data;
      const isInOrder = copy.listed ? event.data.version === version : mirror.isInOrder;
      return { ...afterCopy(mirror, copy, time), isInOrder };
    }
    case 'ApplyAnnounced': {
      const others = mirror.applies?.filter((id) => !event.data.endedRuns.includes(id)) ?? [];
      return { ...mirror, applies: [...others, runId].slice(-MAX_APPLIES) };
    }
    case 'NameAccepted':
      return { ...mirror, namedWithin: undefined };
    case 'EditStaged': {
      const edit = { ...event.data, actor, runId: context.runId };
      return { ...mirror, staged: [...(mirror.staged ?? []), edit].slice(-MAX_STAGED) };
    }
    // A staged edit holds the list of doubts as it was.
    case 'DoubtsRaised':
    case 'DoubtsRepeated':
    case 'DoubtsSettled':
      return { ...mirror, staged: undefined };
    default:
      return mirror;
  }
}

/** `version` is the newest before the event. */
export function evolveHome(
  { mirror, migratedFrom }: Home,
  event: StateEvent,
  context: EventContext,
  version: number,
): Home {
  if (event.type === 'StateMirrored') return { mirror: event.data, migratedFrom: undefined };
  if (event.type === 'StateMigrated') return { mirror: undefined, migratedFrom: { ...event.data, version } };
  return mirror ? { mirror: evolveMirror(mirror, event, context, version), migratedFrom } : {};
}

/** `remedy` says how to do the same where the state lives. */
export function requireHosted({ mirror, leadsTo }: Home & WorkspaceHead, remedy: string): void {
  requireOwnName({ leadsTo });
  if (!mirror) return;
  const message = `The state lives at ${mirror.location}, and tfledger only keeps its history.`;
  throw new LedgerError('conflict', 'state_mirrored', message, { remedy });
}

export const USE_ITS_BACKEND = 'Use that backend, or move the state here with: tfledger migrate';
