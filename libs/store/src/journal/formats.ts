import {
  categoryOf,
  LedgerError,
  orUndefined,
  type DomainEvent,
  type EventContext,
  type Recorded,
  type StreamFormat,
  type Upcaster,
} from '#core';
import type { StoredRecord } from '../log/port.js';
import { MAX_PACKED_BYTES, packEnvelope, unpackEnvelope } from './packed-envelope.js';

/** The envelope's own layout. What it holds is versioned by its stream's format. */
const ENVELOPE_VERSION = 1;
const PACKED_VERSION = 2;

/** Holds another envelope, compressed. */
interface PackedEnvelope {
  readonly v: typeof PACKED_VERSION;
  readonly z: string;
}

interface Envelope extends EventContext {
  readonly v: number;
  /** Of the stream's events and head; absent for 1. */
  readonly format?: number;
  readonly data: object;
  /** The stream's head after this event; see `Aggregate.loading`. */
  readonly head?: unknown;
}

export interface Decoded {
  readonly event: Recorded;
  /** The stream's head, when the event ends an append to a stream that stores one. */
  readonly head: unknown;
  /** Facts that this head is too old to have, and that only folding its stream can supply. */
  readonly missingFacts: readonly string[];
}

export function eventDamaged({ stream, revision }: StoredRecord): LedgerError {
  return new LedgerError('internal', 'event_damaged', `Event ${revision} of ${stream} is damaged.`, {
    remedy: 'Run tfledger verify to find the damage, and restore the store from a backup.',
  });
}

function parseEnvelope(record: StoredRecord): Envelope {
  try {
    const outer = JSON.parse(record.data.toString()) as Envelope | PackedEnvelope;
    if (outer.v !== PACKED_VERSION || !('z' in outer)) return outer as Envelope;
    return JSON.parse(unpackEnvelope(record.stream, outer.z).toString()) as Envelope;
  } catch {
    throw eventDamaged(record);
  }
}

/** It takes only the name, so that a damaged event, or one of a newer format, holds up its own state and no other. */
export function stateNamedBy(record: StoredRecord): string | undefined {
  const state: unknown = orUndefined(() => parseEnvelope(record).state);
  return typeof state === 'string' ? state : undefined;
}

/** The one place where events become bytes, and stored bytes of any age become today's events. */
export class StreamFormats {
  private readonly byCategory: ReadonlyMap<string, StreamFormat>;

  constructor(formats: readonly StreamFormat[]) {
    this.byCategory = new Map(formats.map((format) => [format.category, format]));
  }

  encode(stream: string, event: DomainEvent, context: EventContext, head?: unknown): Buffer {
    const { data } = event;
    const { time, actor, runId, state } = context;
    const { length } = this.upcastersOf(stream);
    const format = length === 0 ? undefined : length + 1;
    const envelope: Envelope = { v: ENVELOPE_VERSION, format, time, actor, runId, state, data, head };
    const json = Buffer.from(JSON.stringify(envelope));
    if (json.length > MAX_PACKED_BYTES || !this.byCategory.get(categoryOf(stream))?.packs?.(event))
      return json;
    const packed: PackedEnvelope = { v: PACKED_VERSION, z: packEnvelope(stream, json) };
    return Buffer.from(JSON.stringify(packed));
  }

  decode(record: StoredRecord): Decoded {
    const { v, format = 1, head, ...body } = parseEnvelope(record);
    const { stream, revision, type } = record;
    const upcasters = this.upcastersOf(stream);
    if (v !== ENVELOPE_VERSION || format > upcasters.length + 1) {
      const message = `Event ${revision} of ${stream} was written by a newer tfledger.`;
      throw new LedgerError('internal', 'event_too_new', message, { remedy: 'Upgrade tfledger.' });
    }
    return upcasters.slice(format - 1).reduce<Decoded>(
      (old, upcaster) => ({
        event: { ...old.event, ...upcaster.event?.(old.event) },
        head: old.head && upcaster.head ? upcaster.head(old.head) : old.head,
        missingFacts: [...old.missingFacts, ...(upcaster.foldedFacts ?? [])],
      }),
      { event: { ...body, type, stream, revision }, head, missingFacts: [] },
    );
  }

  /** What the log shows of an event. */
  describe(event: Recorded): object {
    return this.byCategory.get(categoryOf(event.stream))?.describe(event) ?? {};
  }

  private upcastersOf(stream: string): readonly Upcaster[] {
    return this.byCategory.get(categoryOf(stream))?.upcasters ?? [];
  }
}
