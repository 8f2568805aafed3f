import { LRUCache } from 'lru-cache';
import {
  hasCode,
  type Aggregate,
  type Clock,
  type DomainEvent,
  type IdSource,
  type Origin,
  type Recorded,
} from '#core';
import { EMPTY_TIP, type StreamTip } from '../log/chain.js';
import type { ChainedLog } from '../log/chained-log.js';
import type { StoredRecord } from '../log/port.js';
import { eventDamaged, type Decoded, type StreamFormats } from './formats.js';
import { mayOmitHead, sinceLastHead } from './omitted-heads.js';

const PAGE_SIZE = 500;
const MAX_DECISION_ATTEMPTS = 20;
const MAX_CACHED_FOLDS = 200;

export interface Loaded<Head> {
  readonly head: Head;
  readonly tip: StreamTip;
}

export interface Committed<Head, Event> extends Loaded<Head> {
  readonly events: readonly Event[];
}

/** Runs again, on the newer head, when another server appended first. */
export type Decide<Head, Event> = (
  head: Head,
  tip: StreamTip,
) => readonly Event[] | Promise<readonly Event[]>;

/** Typed events over the chained log. */
export class Journal {
  private readonly folds = new LRUCache<string, Loaded<unknown>>({ max: MAX_CACHED_FOLDS });

  constructor(
    private readonly log: ChainedLog,
    private readonly formats: StreamFormats,
    private readonly clock: Clock,
    private readonly newId: IdSource,
  ) {}

  async load<Head, Event extends DomainEvent>(
    stream: string,
    aggregate: Aggregate<Head, Event>,
  ): Promise<Loaded<Head>> {
    if (aggregate.loading === 'fold') return this.fold(stream, aggregate);
    const last = await this.log.last(stream);
    if (!last) return { head: aggregate.initial, tip: EMPTY_TIP };
    const decoded = this.formats.decode(last);
    if (decoded.head !== undefined) return { head: await this.storedHead(decoded, aggregate), tip: last };
    if (!aggregate.omitsHead) throw eventDamaged(last);
    let head = aggregate.initial;
    for (const next of await sinceLastHead(this.log.store, this.formats, last)) {
      head =
        next.head === undefined
          ? aggregate.evolve(head, next.event as Recorded<Event>, next.event)
          : await this.storedHead(next, aggregate);
    }
    return { head, tip: last };
  }

  private async storedHead<Head, Event extends DomainEvent>(
    { event, head, missingFacts }: Decoded,
    aggregate: Aggregate<Head, Event>,
  ): Promise<Head> {
    if (missingFacts.length === 0) return head as Head;
    const folded = (await this.fold(event.stream, aggregate, event.revision)).head;
    const facts = Object.fromEntries(missingFacts.map((name) => [name, folded[name as keyof Head]]));
    return { ...(head as Head), ...facts };
  }

  /** One decision: an atomic append to one stream, at the revision that the decision saw. It may decide the origin too. */
  commit<Head, Event extends DomainEvent>(
    stream: string,
    aggregate: Aggregate<Head, Event>,
    origin: Origin | (() => Origin),
    decide: Decide<Head, Event>,
  ): Promise<Committed<Head, Event>> {
    return this.log.inTurn(stream, MAX_DECISION_ATTEMPTS, async () => {
      const loaded = await this.load(stream, aggregate);
      const events = await decide(loaded.head, loaded.tip);
      if (events.length === 0) return { ...loaded, events };

      const context = {
        ...(typeof origin === 'function' ? origin() : origin),
        time: this.clock().toISOString(),
      };
      const head = events.reduce((folded, event) => aggregate.evolve(folded, event, context), loaded.head);
      const omitsHead = aggregate.omitsHead?.(head) && mayOmitHead(loaded.tip.revision, events.length);
      const records = events.map((event, index) => {
        const carriesHead = aggregate.loading === 'tail' && !omitsHead && index === events.length - 1;
        return {
          id: this.newId(),
          type: event.type,
          data: this.formats.encode(stream, event, context, carriesHead ? head : undefined),
        };
      });
      return { head, events, tip: await this.log.append(stream, loaded.tip, records) };
    });
  }

  /** Appends a fact to a stream that takes no decisions. */
  async record(stream: string, origin: Origin, event: DomainEvent): Promise<void> {
    const data = this.formats.encode(stream, event, { ...origin, time: this.clock().toISOString() });
    await this.log.appendAtEnd(stream, [{ id: this.newId(), type: event.type, data }]);
  }

  async *read<Event extends DomainEvent>(stream: string, from = 0): AsyncGenerator<Recorded<Event>> {
    for await (const record of this.records(stream, from))
      yield this.formats.decode(record).event as Recorded<Event>;
  }

  private async *records(stream: string, first: number): AsyncGenerator<StoredRecord> {
    for (let from = first; ; from += PAGE_SIZE) {
      const page = await this.log.store.readStream(stream, { direction: 'forwards', from, limit: PAGE_SIZE });
      yield* page;
      if (page.length < PAGE_SIZE) return;
    }
  }

  /** With `upTo`, it only supplies an old head's missing facts, so a damaged event is passed over: it must not stop writes. */
  private async fold<Head, Event extends DomainEvent>(
    stream: string,
    aggregate: Aggregate<Head, Event>,
    upTo?: number,
  ): Promise<Loaded<Head>> {
    let loaded = (this.folds.get(stream) as Loaded<Head> | undefined) ?? {
      head: aggregate.initial,
      tip: EMPTY_TIP,
    };
    for await (const record of this.records(stream, loaded.tip.revision + 1)) {
      if (upTo !== undefined && record.revision > upTo) break;
      try {
        const event = this.formats.decode(record).event as Recorded<Event>;
        loaded = { head: aggregate.evolve(loaded.head, event, event), tip: record };
      } catch (error) {
        if (upTo === undefined || !hasCode(error, 'event_damaged')) throw error;
      }
    }
    this.folds.set(stream, loaded);
    return loaded;
  }
}
