import { jsonNumber, type StreamFormat, type Upcaster } from '#core';
import {
  makesVersion,
  operationName,
  PLAN_OPERATION,
  type LockTrace,
  type StateEvent,
  type WriteIntent,
} from './events.js';
import type { StateHead } from './head.js';

function describeLock({ lockId, operation, who }: LockTrace): object {
  return { lockId, operation: operation && operationName(operation), who };
}

function describeStateEvent(event: StateEvent): object {
  if (makesVersion(event)) {
    const { version, serial, lineage, size, opaque } = event.data.written;
    return {
      version,
      serial: serial && jsonNumber(serial),
      lineage,
      size,
      opaque,
      ...describeLock(event.data),
      copiedBy: event.data.copy?.by,
      ...(event.type === 'StateRolledBack' && { to: event.data.to }),
    };
  }
  switch (event.type) {
    case 'LockAcquired':
      return describeLock({ ...event.data, lockId: event.data.id });
    case 'LockRepeated':
    case 'LockWithdrawn':
    case 'LockReleased':
      return describeLock(event.data);
    case 'LockForced':
      return { ...describeLock(event.data), holder: event.data.holder };
    case 'StateDeleted':
      return { version: event.data.version, copiedBy: event.data.copy?.by };
    case 'StateMirrored':
    case 'NameAccepted':
    case 'StateMigrated':
      return { location: event.data.location };
    case 'CopyMatched':
      return { version: event.data.version, listed: event.data.copy.listed?.id, ...describeLock(event.data) };
    case 'WorkspaceCreated':
    case 'WorkspaceBound':
    case 'WorkspaceTagged':
    case 'WorkspaceUnbound':
    case 'WorkspaceDeleted':
    case 'WorkspaceNameTaken':
      return event.data;
    case 'WorkspaceNameFreed':
    case 'ApplyAnnounced':
    case 'EditStaged':
      return {};
    case 'UnapprovedWriteFound':
      return { version: event.data.version };
    case 'StatePurged':
      return { versions: event.data.versions };
    case 'WriteRejected':
      return { number: event.data.number, reason: event.data.reason, lockId: event.data.lockId };
    case 'RecoveryReported':
      return { how: event.data.how };
    case 'DoubtsRaised':
    case 'DoubtsRepeated':
    case 'DoubtsSettled': {
      const { count, first, open } = event.data;
      const how = event.type === 'DoubtsSettled' ? event.data.how : undefined;
      return { how, count, doubts: first, open: open?.count ?? 0 };
    }
    case 'OrphanRemoved':
    case 'ResourceRemoved':
    case 'ResourceTainted':
    case 'ResourceUntainted':
      return {
        version: event.data.version,
        count: event.data.objects.count,
        objects: event.data.objects.first,
      };
  }
}

/** Format 1 told a write's intent only by the http backend's name for the command that held the lock. */
const INTENTS_IN_FORMAT_1: Partial<Record<string, WriteIntent>> = {
  'state-push': 'forced',
  'migration destination state': 'migration',
};

const FROM_FORMAT_1: Upcaster = {
  event(event: StateEvent) {
    if (event.type !== 'StateWritten') return event;
    return {
      ...event,
      data: { ...event.data, intent: INTENTS_IN_FORMAT_1[event.data.operation ?? ''] ?? 'normal' },
    };
  },
  foldedFacts: ['latestLockId', 'pastLocks', 'pastRejections', 'runLocks'] satisfies (keyof StateHead)[],
};

/** A plan writes nothing, so these and their heads are all that it adds to the stream. */
function isRoutine({ type, data }: StateEvent): boolean {
  if (type === 'CopyMatched') return true;
  return (type === 'LockAcquired' || type === 'LockReleased') && data.operation === PLAN_OPERATION;
}

export const stateFormat: StreamFormat = {
  category: 'state',
  upcasters: [FROM_FORMAT_1],
  packs: isRoutine,
  describe: describeStateEvent,
};
