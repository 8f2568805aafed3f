/** `data` is stored in clear: addresses, references and fingerprints, never an attribute value. */
export interface DomainEvent<Type extends string = string, Data extends object = object> {
  readonly type: Type;
  readonly data: Data;
}

/** Who caused an event, and which state it concerns. */
export interface Origin {
  readonly actor: string;
  readonly runId?: string;
  readonly state?: string;
}

export interface EventContext extends Origin {
  /** ISO 8601, by the server's clock. */
  readonly time: string;
}

export type Recorded<Event extends DomainEvent = DomainEvent> = Event &
  EventContext & { readonly stream: string; readonly revision: number };

/** How a stream's events fold into the head that its decisions need. */
export interface Aggregate<Head, Event extends DomainEvent> {
  readonly initial: Head;
  readonly evolve: (head: Head, event: Event, context: EventContext) => Head;
  /**
   * `tail` stores the head with the last event of each append, so that loading reads one event; the
   * head must be small JSON. `fold` reads the whole stream once, then what is new.
   */
  readonly loading: 'tail' | 'fold';
  /** For `tail`: when room counts for more than time. Such a head is seldom stored, and is folded from the last that was. */
  readonly omitsHead?: (head: Head) => boolean;
}

/** The part of a stream's name before its id, such as `state` or `run`. */
export function categoryOf(stream: string): string {
  return stream.split('-', 1)[0] ?? stream;
}

/** Takes what one format of a stream stored to the next format. Stored bytes are never rewritten. */
export interface Upcaster {
  event?(event: DomainEvent): DomainEvent;
  head?(head: object): object;
  /** The head's new facts that only the events can supply. The stream is folded for them, until its next append. */
  readonly foldedFacts?: readonly string[];
}

/** How the streams of one category are stored and shown. */
export interface StreamFormat {
  readonly category: string;
  /** The first goes from format 1 to 2. The format that is written is one more than their number. */
  readonly upcasters?: readonly Upcaster[];
  /** Whether the event is stored compressed: for those that every routine run adds. */
  packs?(event: DomainEvent): boolean;
  /** What the log shows of an event. Pick fields, never copy them, so that references and fingerprints stay in. */
  describe(event: DomainEvent): object;
}
