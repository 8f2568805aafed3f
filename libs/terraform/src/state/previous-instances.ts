import {
  objectName,
  sameBytes,
  type InstanceHead,
  type ReadableState,
  type ResourceSpan,
  type Span,
} from './scanned-state.js';

export interface Instance extends Span {
  readonly head: InstanceHead;
}

/** How many earlier instances of its length an instance at a new address is compared with. */
const MAX_CANDIDATES = 32;

/** Follows the previous version's instances during a scan, to recognise unchanged ones by their bytes. */
export class PreviousInstances {
  private expected = 0;
  private expectedResource = 0;
  private byName: Map<string, number> | undefined;
  private byLength: Map<number, number[]> | undefined;

  constructor(
    readonly previous: ReadableState,
    private readonly bytes: Buffer,
  ) {}

  /** The previous version's resource, if the one at `start` is all the same as the one that came next there. */
  nextResourceAt(start: number): ResourceSpan | undefined {
    const { resourceSpans: spans, bytes } = this.previous;
    while ((spans[this.expectedResource]?.firstEntry ?? Infinity) < this.expected) this.expectedResource++;
    const span = spans[this.expectedResource];
    if (span?.firstEntry !== this.expected) return undefined;
    const end = start + span.end - span.start;
    if (end > this.bytes.length || !sameBytes(this.bytes, { start, end }, bytes, span)) return undefined;
    this.expected += span.entries;
    this.expectedResource++;
    return span;
  }

  /** The instance at `start`, if it is the one that came next in the previous version. */
  nextAt(start: number): Instance | undefined {
    const entry = this.previous.entries[this.expected];
    const head = this.previous.heads[this.expected];
    if (!entry || !head) return undefined;
    const instance = { head, start, end: start + entry.end - entry.start, previousStart: entry.start };
    if (instance.end > this.bytes.length || !sameBytes(this.bytes, instance, this.previous.bytes, entry)) {
      return undefined;
    }
    this.expected++;
    return instance;
  }

  /** After an instance that was not the expected one, works out which comes next. */
  resynchronise(instance: Instance, address: string): Instance {
    const sameName = this.indexOf(objectName({ address, deposed: instance.head.deposed }));
    const candidates = sameName === undefined ? this.withLength(instance.end - instance.start) : [sameName];
    for (const index of candidates) {
      const entry = this.previous.entries[index];
      if (entry && sameBytes(this.bytes, instance, this.previous.bytes, entry)) {
        this.expected = index + 1;
        return { ...instance, previousStart: entry.start };
      }
    }
    if (sameName !== undefined) this.expected = sameName + 1;
    return instance;
  }

  private indexOf(name: string): number | undefined {
    const { entries } = this.previous;
    const expected = entries[this.expected];
    if (expected && objectName(expected) === name) return this.expected;
    this.byName ??= new Map(entries.map((entry, index) => [objectName(entry), index]));
    return this.byName.get(name);
  }

  private withLength(length: number): number[] {
    if (!this.byLength) {
      this.byLength = new Map();
      for (const [index, { start, end }] of this.previous.entries.entries()) {
        const indexes = this.byLength.get(end - start) ?? [];
        if (indexes.length < MAX_CANDIDATES) this.byLength.set(end - start, [...indexes, index]);
      }
    }
    return this.byLength.get(length) ?? [];
  }
}
