import { LedgerError, type DomainEvent, type EventContext, type Recorded } from '#core';
import type { StoredRecord } from '#store';

const SCHEMA_VERSION = 1;

interface Envelope extends EventContext {
  readonly v: number;
  readonly data: object;
  /** The stream's head after this event; see `Aggregate.loading`. */
  readonly head?: unknown;
}

export function encodeEvent({ data }: DomainEvent, context: EventContext, head?: unknown): Buffer {
  const { time, actor, runId, state } = context;
  return Buffer.from(
    JSON.stringify({ v: SCHEMA_VERSION, time, actor, runId, state, data, head } satisfies Envelope),
  );
}

export function eventDamaged({ stream, revision }: StoredRecord): LedgerError {
  return new LedgerError('internal', 'event_damaged', `Event ${revision} of ${stream} is damaged.`, {
    remedy: 'Run tfledger verify to find the damage, and restore the store from a backup.',
  });
}

function parseEnvelope(record: StoredRecord): Envelope {
  try {
    return JSON.parse(record.data.toString()) as Envelope;
  } catch {
    throw eventDamaged(record);
  }
}

/** The one place where stored events become today's: an older schema version is upcast here. */
export function decodeEvent(record: StoredRecord): { event: Recorded; head: unknown } {
  const { v, head, ...body } = parseEnvelope(record);
  const { stream, revision, type } = record;
  if (v !== SCHEMA_VERSION) {
    const message = `Event ${revision} of ${stream} has schema version ${v}; this tfledger reads ${SCHEMA_VERSION}.`;
    throw new LedgerError('internal', 'event_too_new', message, { remedy: 'Upgrade tfledger.' });
  }
  return { event: { ...body, type, stream, revision }, head };
}
