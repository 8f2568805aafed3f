import { categoryOf, jsonNumber, type Recorded } from '#core';
import {
  makesVersion,
  type AccessEvent,
  type DeliveryEvent,
  type DriftEvent,
  type LockTrace,
  type RunEvent,
  type SecretStreamEvent,
  type StateEvent,
  type WebhookEvent,
} from '#domain';
import { describeRunEvent } from '../runs/describe.js';
import { operationName } from '../states/list-states.js';
import { describeWebhookEvent } from '../webhooks/describe.js';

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
      ...(event.type === 'StateRolledBack' && { to: event.data.to }),
    };
  }
  switch (event.type) {
    case 'LockAcquired':
      return describeLock({ ...event.data, lockId: event.data.id });
    case 'LockReleased':
      return describeLock(event.data);
    case 'LockForced':
      return { ...describeLock(event.data), holder: event.data.holder };
    case 'StateDeleted':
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

function describeDerivedEvent(event: DriftEvent | SecretStreamEvent): object {
  const { at, version } = event.data;
  if (event.type === 'DriftChecked') return { at, version, complete: event.data.looked === undefined };
  const real = event.type === 'DriftDetected' ? event.data.real : undefined;
  return { at, version, real, count: event.data.count, objects: event.data.first };
}

function describeAccessEvent(event: AccessEvent): object {
  if (event.type !== 'TokenIssued') return { name: event.data.name };
  const { name, role, scope, expiresAt } = event.data;
  return { name, role, scope, expiresAt };
}

/** What the log shows of an event. Fields are picked, never copied, so references and fingerprints stay in. */
export function describeEvent(event: Recorded): object {
  switch (categoryOf(event.stream)) {
    case 'state':
      return describeStateEvent(event as Recorded<StateEvent>);
    case 'run':
      return describeRunEvent(event as Recorded<RunEvent>);
    case 'drift':
    case 'secret':
      return describeDerivedEvent(event as Recorded<DriftEvent | SecretStreamEvent>);
    case 'access':
      return describeAccessEvent(event as Recorded<AccessEvent>);
    case 'webhooks':
    case 'delivery':
      return describeWebhookEvent(event as Recorded<WebhookEvent | DeliveryEvent>);
    case 'keys':
    case 'reads':
      return event.data;
    default:
      return {};
  }
}
