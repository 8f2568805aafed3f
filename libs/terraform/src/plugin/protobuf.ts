import { LedgerError } from '#core';

const VARINT = 0;
const FIXED_64 = 1;
const LENGTH_DELIMITED = 2;
const FIXED_32 = 5;
const MAX_VARINT_BYTES = 10;

interface Field {
  readonly number: number;
  readonly wireType: number;
  /** The field as it was on the wire, tag included. */
  readonly raw: Buffer;
  /** Where in `raw` the value starts. */
  readonly valueStart: number;
}

export type FieldValue = Uint8Array | string | number | boolean | ProtoMessage;

function malformed(reason: string): LedgerError {
  return new LedgerError('invalid', 'malformed_protobuf', `A protobuf message is malformed: ${reason}.`);
}

/** Values above 2^53 lose digits; they are only ever copied, never read. */
function readVarint(bytes: Buffer, start: number): { value: number; end: number } {
  let value = 0;
  for (let index = 0; index < MAX_VARINT_BYTES; index++) {
    const byte = bytes[start + index];
    if (byte === undefined) throw malformed('it ends inside a number');
    value += (byte & 0x7f) * 2 ** (7 * index);
    if (byte < 0x80) return { value, end: start + index + 1 };
  }
  throw malformed('a number is too long');
}

function varint(value: number): number[] {
  const bytes = [];
  let rest = value;
  for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) bytes.push((rest % 0x80) | 0x80);
  return [...bytes, rest];
}

function valueSpan(bytes: Buffer, wireType: number, start: number): { start: number; end: number } {
  switch (wireType) {
    case VARINT:
      return { start, end: readVarint(bytes, start).end };
    case FIXED_64:
      return { start, end: start + 8 };
    case FIXED_32:
      return { start, end: start + 4 };
    case LENGTH_DELIMITED: {
      const length = readVarint(bytes, start);
      return { start: length.end, end: length.end + length.value };
    }
    default:
      throw malformed(`wire type ${wireType} is not supported`);
  }
}

function fieldOf(number: number, value: FieldValue): Field {
  if (typeof value === 'number' || typeof value === 'boolean') {
    const tag = varint(number * 8 + VARINT);
    const raw = Buffer.from([...tag, ...varint(Number(value))]);
    return { number, wireType: VARINT, raw, valueStart: tag.length };
  }
  const body =
    typeof value === 'string' ? Buffer.from(value) : value instanceof ProtoMessage ? value.encode() : value;
  const head = Buffer.from([...varint(number * 8 + LENGTH_DELIMITED), ...varint(body.length)]);
  return { number, wireType: LENGTH_DELIMITED, raw: Buffer.concat([head, body]), valueStart: head.length };
}

/**
 * One level of a protobuf message, read without its definition. Edits return a new message and leave every
 * other field as it was, byte for byte, so that fields of newer protocol versions survive.
 */
export class ProtoMessage {
  static readonly empty = new ProtoMessage([]);

  private constructor(
    readonly fields: readonly Field[],
    private encoded?: Buffer,
  ) {}

  static parse(input: Uint8Array): ProtoMessage {
    const bytes = Buffer.from(input.buffer, input.byteOffset, input.byteLength);
    const fields: Field[] = [];
    for (let offset = 0; offset < bytes.length;) {
      const tag = readVarint(bytes, offset);
      const wireType = tag.value % 8;
      const { start, end } = valueSpan(bytes, wireType, tag.end);
      if (end > bytes.length) throw malformed('a field is longer than the message');
      const raw = bytes.subarray(offset, end);
      fields.push({ number: Math.floor(tag.value / 8), wireType, raw, valueStart: start - offset });
      offset = end;
    }
    return new ProtoMessage(fields, bytes);
  }

  /** Builds a message from values by field number. An array is a repeated field. */
  static of(values: Readonly<Record<number, FieldValue | readonly FieldValue[] | undefined>>): ProtoMessage {
    return new ProtoMessage(
      Object.entries(values).flatMap(([number, value]) =>
        [value ?? []].flat().map((item) => fieldOf(Number(number), item)),
      ),
    );
  }

  has(number: number): boolean {
    return this.fields.some((field) => field.number === number);
  }

  /** A non-negative integer or enum; 0 when absent. */
  integer(number: number): number {
    const field = this.last(number, VARINT);
    return field ? readVarint(field.raw, field.valueStart).value : 0;
  }

  boolean(number: number): boolean {
    return this.integer(number) !== 0;
  }

  bytes(number: number): Buffer | undefined {
    const field = this.last(number, LENGTH_DELIMITED);
    return field?.raw.subarray(field.valueStart);
  }

  /** Empty when absent. */
  string(number: number): string {
    return this.bytes(number)?.toString() ?? '';
  }

  /** An empty message when absent, so that reads can be chained. */
  message(number: number): ProtoMessage {
    const bytes = this.bytes(number);
    return bytes ? ProtoMessage.parse(bytes) : ProtoMessage.empty;
  }

  repeatedBytes(number: number): Buffer[] {
    return this.fields
      .filter((field) => field.number === number && field.wireType === LENGTH_DELIMITED)
      .map((field) => field.raw.subarray(field.valueStart));
  }

  /** A repeated message, or the entries of a map (key in field 1, value in field 2). */
  messages(number: number): ProtoMessage[] {
    return this.repeatedBytes(number).map((bytes) => ProtoMessage.parse(bytes));
  }

  /** Replaces a field in place. An array replaces a repeated field, and `undefined` removes it. */
  with(number: number, value: FieldValue | readonly FieldValue[] | undefined): ProtoMessage {
    const others = this.fields.filter((field) => field.number !== number);
    const position = this.fields.findIndex((field) => field.number >= number);
    const added = [value ?? []].flat().map((item) => fieldOf(number, item));
    const at = position === -1 ? others.length : position;
    return new ProtoMessage([...others.slice(0, at), ...added, ...others.slice(at)]);
  }

  encode(): Buffer {
    return (this.encoded ??= Buffer.concat(this.fields.map((field) => field.raw)));
  }

  private last(number: number, wireType: number): Field | undefined {
    return this.fields.findLast((field) => field.number === number && field.wireType === wireType);
  }
}
