export const QUOTE = 0x22;
export const OPEN_ARRAY = 0x5b;
export const OPEN_OBJECT = 0x7b;
const CLOSE_ARRAY = 0x5d;
const CLOSE_OBJECT = 0x7d;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const SPACE = 0x20;
const MINUS = 0x2d;
const PLUS = 0x2b;
const DOT = 0x2e;
const ZERO = 0x30;
const END = -1;

const codes = (characters: string): Set<number> => new Set(Buffer.from(characters));
const SHORT_ESCAPES = codes('"\\/bfnrt');
const UNICODE_ESCAPE = 0x75;
const HEX_DIGITS = codes('0123456789abcdefABCDEF');
const EXPONENTS = codes('eE');
const LITERALS = new Map(['true', 'false', 'null'].map((word) => [word.charCodeAt(0), Buffer.from(word)]));

export class JsonFault extends Error {
  constructor(
    readonly reason: 'truncated' | 'invalid-json' | 'too-deep',
    readonly offset: number,
  ) {
    super(reason);
  }
}

/** Walks JSON bytes and validates them without building values. Throws JsonFault. */
export class JsonCursor {
  private depth = 0;

  constructor(
    readonly bytes: Buffer,
    private readonly maxDepth: number,
    public offset = 0,
  ) {}

  /** Moves over whitespace and returns the byte after it. */
  peek(): number {
    const { bytes } = this;
    let at = this.offset;
    let byte = bytes[at] ?? END;
    while (byte === SPACE || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = bytes[++at] ?? END;
    this.offset = at;
    return byte;
  }

  /** Calls `read` at each member's value, which it must consume. */
  readMembers(read: (key: string, keyStart: number) => void): void {
    for (let more = this.open(OPEN_OBJECT, CLOSE_OBJECT); more; more = this.advance(CLOSE_OBJECT)) {
      this.peek();
      const keyStart = this.offset;
      read(this.readKey(), keyStart);
    }
  }

  /** Like `readMembers`, for a caller that may pause between them. */
  *members(): Generator<string> {
    for (let more = this.open(OPEN_OBJECT, CLOSE_OBJECT); more; more = this.advance(CLOSE_OBJECT)) {
      yield this.readKey();
    }
  }

  /** Calls `read` at each item, which it must consume. */
  readItems(read: () => void): void {
    for (const items = this.items(); !items.next().done;) read();
  }

  /** Stops at each item, which the caller must consume, and yields its offset. */
  *items(): Generator<number> {
    for (let more = this.open(OPEN_ARRAY, CLOSE_ARRAY); more; more = this.advance(CLOSE_ARRAY)) {
      this.peek();
      yield this.offset;
    }
  }

  readString(): string {
    this.peek();
    const start = this.offset;
    if (!this.skipString()) return this.bytes.toString('utf8', start + 1, this.offset - 1);
    return JSON.parse(this.bytes.toString('utf8', start, this.offset)) as string;
  }

  /** The next value as it is written. */
  readText(): string {
    this.peek();
    const start = this.offset;
    this.skipValue();
    return this.bytes.toString('utf8', start, this.offset);
  }

  skipValue(): void {
    const closers: number[] = [];
    for (;;) {
      const byte = this.peek();
      let closer = byte === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
      const isContainer = byte === OPEN_OBJECT || byte === OPEN_ARRAY;
      if (!isContainer) this.skipScalar(byte);
      if (!isContainer || !this.open(byte, closer)) {
        do {
          closer = closers.pop() ?? END;
          if (closer === END) return;
        } while (!this.advance(closer));
      }
      closers.push(closer);
      if (closer === CLOSE_OBJECT) {
        this.skipString();
        this.expect(COLON);
      }
    }
  }

  expectEnd(): void {
    if (this.peek() !== END) throw this.fault(this.offset);
  }

  private readKey(): string {
    const key = this.readString();
    this.expect(COLON);
    this.peek();
    return key;
  }

  /** Enters a container and tells whether it holds anything. */
  private open(opener: number, closer: number): boolean {
    this.expect(opener);
    if (this.depth >= this.maxDepth) throw new JsonFault('too-deep', this.offset - 1);
    if (this.peek() === closer) {
      this.offset++;
      return false;
    }
    this.depth++;
    return true;
  }

  /** Moves past a comma, or out of the container. */
  private advance(closer: number): boolean {
    if (this.peek() === COMMA) {
      this.offset++;
      return true;
    }
    this.expect(closer);
    this.depth--;
    return false;
  }

  private expect(byte: number): void {
    if (this.peek() !== byte) throw this.fault(this.offset);
    this.offset++;
  }

  private skipScalar(first: number): void {
    if (first === QUOTE) {
      this.skipString();
      return;
    }
    const literal = LITERALS.get(first);
    if (!literal) {
      this.skipNumber();
      return;
    }
    for (let at = 0; at < literal.length; at++, this.offset++) {
      if (this.bytes[this.offset] !== literal[at]) throw this.fault(this.offset);
    }
  }

  /** Tells whether the string has escapes. */
  private skipString(): boolean {
    this.expect(QUOTE);
    const { bytes } = this;
    let escaped = false;
    let at = this.offset;
    for (let byte = bytes[at] ?? END; byte !== QUOTE; byte = bytes[++at] ?? END) {
      if (byte < SPACE) throw this.fault(at);
      if (byte === BACKSLASH) {
        escaped = true;
        at = this.lastOfEscape(at + 1);
      }
    }
    this.offset = at + 1;
    return escaped;
  }

  private lastOfEscape(at: number): number {
    const byte = this.bytes[at] ?? END;
    if (byte === QUOTE || SHORT_ESCAPES.has(byte)) return at;
    if (byte !== UNICODE_ESCAPE) throw this.fault(at);
    for (let digit = at + 1; digit <= at + 4; digit++) {
      if (!HEX_DIGITS.has(this.bytes[digit] ?? END)) throw this.fault(digit);
    }
    return at + 4;
  }

  private skipNumber(): void {
    const { bytes } = this;
    let at = this.offset;
    if (bytes[at] === MINUS) at++;
    at = bytes[at] === ZERO ? at + 1 : this.endOfDigits(at);
    if (bytes[at] === DOT) at = this.endOfDigits(at + 1);
    if (EXPONENTS.has(bytes[at] ?? END)) {
      at = this.endOfDigits(bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
    }
    this.offset = at;
  }

  private endOfDigits(start: number): number {
    let at = start;
    for (let byte = this.bytes[at] ?? END; byte >= ZERO && byte <= ZERO + 9;) byte = this.bytes[++at] ?? END;
    if (at === start) throw this.fault(at);
    return at;
  }

  private fault(offset: number): JsonFault {
    return new JsonFault(offset >= this.bytes.length ? 'truncated' : 'invalid-json', offset);
  }
}

export function isValidJson(bytes: Buffer, maxDepth: number): boolean {
  const cursor = new JsonCursor(bytes, maxDepth);
  try {
    cursor.skipValue();
    cursor.expectEnd();
    return true;
  } catch (error) {
    if (error instanceof JsonFault) return false;
    throw error;
  }
}
