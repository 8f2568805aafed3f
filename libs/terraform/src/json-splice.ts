import { JsonCursor, OPEN_ARRAY, OPEN_OBJECT } from './json-cursor.js';

/** Replaces the bytes from `start` to `end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A member of an object, from its key on, or an item of a list. */
export interface Child {
  readonly position: number;
  readonly key?: string;
  readonly start: number;
  readonly valueStart: number;
  readonly end: number;
}

/** An object or a list in JSON that is known to be valid, and the smallest splices that change it. */
export class JsonContainer {
  readonly children: Child[] = [];
  readonly isObject: boolean;
  readonly start: number;
  readonly end: number;

  constructor(
    private readonly bytes: Buffer,
    offset: number,
  ) {
    const cursor = new JsonCursor(bytes, Infinity, offset);
    const add = (key?: string, start = cursor.offset): void => {
      const valueStart = cursor.offset;
      cursor.skipValue();
      this.children.push({ position: this.children.length, key, start, valueStart, end: cursor.offset });
    };
    this.isObject = cursor.peek() === OPEN_OBJECT;
    this.start = cursor.offset;
    if (this.isObject) cursor.readMembers(add);
    else if (cursor.peek() === OPEN_ARRAY) cursor.readItems(add);
    this.end = cursor.offset;
  }

  /** The member that a parser would use: of repeated keys, the last. */
  member(key: string): JsonContainer | undefined {
    const child = this.children.findLast((candidate) => candidate.key === key);
    return child && new JsonContainer(this.bytes, child.valueStart);
  }

  /** A new member goes before the first one not named in `after`, spaced as that one is. */
  set(key: string, json: string, after: readonly string[] = []): Splice[] {
    const existing = this.children.filter((child) => child.key === key);
    if (existing.length > 0)
      return existing.map(({ valueStart, end }) => ({ start: valueStart, end, text: json }));

    const next = this.children.find((child) => !after.includes(child.key ?? '')) ?? this.children[0];
    if (!next) return [{ start: this.start + 1, end: this.start + 1, text: `"${key}":${json}` }];
    const [margin, gap] = [this.spaceBefore(next.start), this.spaceBefore(next.valueStart)];
    return [{ start: next.start, end: next.start, text: `"${key}":${gap}${json},${margin}` }];
  }

  /** Makes these the children: some of its own, in their order, and the texts of new ones. */
  replaceChildren(next: readonly (Child | string)[]): Splice[] {
    const { children } = this;
    const margin = this.spaceBefore(children[0]?.start ?? this.start + 1);
    const splices: Splice[] = [];
    let last: Child | undefined;
    let added: string[] = [];
    for (const child of [...next, undefined]) {
      if (typeof child === 'string') {
        added.push(margin + child);
        continue;
      }
      if (added.length > 0 || child !== children[(last?.position ?? -1) + 1]) {
        splices.push({
          start: last?.end ?? this.start + 1,
          end: child?.start ?? children.at(-1)?.end ?? this.start + 1,
          text: [...(last ? [''] : []), ...added, ...(child ? [this.spaceBefore(child.start)] : [])].join(),
        });
      }
      last = child;
      added = [];
    }
    return splices;
  }

  private spaceBefore(offset: number): string {
    let start = offset;
    while ((this.bytes[start - 1] ?? Infinity) <= 0x20) start--;
    return this.bytes.toString('latin1', start, offset);
  }
}

/** The splices must not overlap. */
export function applySplices(bytes: Buffer, splices: readonly Splice[]): Buffer {
  const parts: Buffer[] = [];
  let copied = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(bytes.subarray(copied, start), Buffer.from(text));
    copied = end;
  }
  return Buffer.concat([...parts, bytes.subarray(copied)]);
}
