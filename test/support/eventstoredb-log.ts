export interface ProposedEvent {
  id: string;
  type: string;
  contentType: string;
  data: Uint8Array;
  metadata: Uint8Array;
}

export interface LoggedEvent extends ProposedEvent {
  stream: string;
  revision: number;
  position: number;
  /** It has its revision, but cannot be read yet. */
  isUncommitted?: boolean;
}

export type ExpectedRevision = number | 'any';

/** EventStoreDB's documented rules for streams and `$all`, in memory. */
export class EventStoreDbLog {
  all: LoggedEvent[] = [];
  private readonly streams = new Map<string, LoggedEvent[]>();
  private offset = 0;

  constructor() {
    this.writeSystemEvent();
  }

  /** Returns the append's last event, or nothing if the revision is wrong. */
  append(stream: string, expected: ExpectedRevision, events: ProposedEvent[]): LoggedEvent | undefined {
    const stored = this.streams.get(stream) ?? [];
    if (expected !== 'any' && expected !== stored.length - 1) {
      // Only ids are compared, and a partial overlap fails.
      const isRepeat = events.every(({ id }, index) => stored[expected + 1 + index]?.id === id);
      return isRepeat ? stored[expected + events.length] : undefined;
    }
    const last = events.map((event) => this.write(stream, event)).at(-1);
    if (this.all.length % 3 === 0) this.writeSystemEvent();
    return last;
  }

  /** What a read of the stream can see, which `$maxCount` limits. */
  visible(stream: string): LoggedEvent[] | undefined {
    const settings = this.streams.get(`$$${stream}`)?.at(-1);
    const maxCount = settings && JSON.parse(Buffer.from(settings.data).toString()).$maxCount;
    return this.streams
      .get(stream)
      ?.filter(({ isUncommitted }) => !isUncommitted)
      .slice(maxCount ? -maxCount : 0);
  }

  /** Until this runs, `$all` still holds what `$maxCount` hides. */
  scavenge(): void {
    this.all = this.all.filter((event) => this.visible(event.stream)!.includes(event));
  }

  writeSystemEvent(): void {
    const [data, metadata] = [Buffer.from('{}'), Buffer.alloc(0)];
    const id = crypto.randomUUID();
    this.write('$stats', { id, type: '$statsCollected', contentType: 'application/json', data, metadata });
  }

  private write(stream: string, event: ProposedEvent): LoggedEvent {
    const stored = this.streams.get(stream) ?? [];
    this.streams.set(stream, stored);
    // Positions are byte offsets: ordered, but far from consecutive.
    const logged = { ...event, stream, revision: stored.length, position: this.offset };
    this.offset += 100 + event.data.length;
    stored.push(logged);
    this.all.push(logged);
    return logged;
  }
}
