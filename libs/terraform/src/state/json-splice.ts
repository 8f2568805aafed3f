import { JsonCursor, OPEN_OBJECT } from '../json-cursor.js';

/** Replaces the bytes from `start` to `end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A member of an object, from its key on, or an item of a list. */
export interface Child {
  readonly key?: string;
  readonly start: number;
  readonly valueStart: number;
  readonly end: number;
}

/** An object or a list in JSON that is known to be valid, and the smallest splices that change it. */
export class Container {
  readonly children: Child[] = [];
  private readonly start: number;

  constructor(
    private readonly bytes: Buffer,
    offset: number,
  ) {
    const cursor = new JsonCursor(bytes, Infinity, offset);
    const add = (key?: string, start = cursor.offset): void => {
      const valueStart = cursor.offset;
      cursor.skipValue();
      this.children.push({ key, start, valueStart, end: cursor.offset });
    };
    const isObject = cursor.peek() === OPEN_OBJECT;
    this.start = cursor.offset;
    if (isObject) cursor.readMembers(add);
    else if (bytes.toString('latin1', this.start, this.start + 1) === '[') cursor.readItems(add);
  }

  /** The member that a parser would use: of repeated keys, the last. */
  member(key: string): Container | undefined {
    const child = this.children.findLast((candidate) => candidate.key === key);
    return child && new Container(this.bytes, child.valueStart);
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

  /** Each child goes with the comma after it or, at the end, with the comma before it. */
  remove(isUnwanted: (child: Child) => boolean): Splice[] {
    const lastKept = this.children.findLastIndex((child) => !isUnwanted(child));
    return this.children.flatMap((child, position) => {
      if (!isUnwanted(child)) return [];
      if (position < lastKept)
        return [{ start: child.start, end: this.children[position + 1]?.start ?? 0, text: '' }];
      return [{ start: this.children[position - 1]?.end ?? this.start + 1, end: child.end, text: '' }];
    });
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
