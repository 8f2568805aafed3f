import { Decoder, Encoder, ExtData } from '@msgpack/msgpack';
import {
  ExactNumber,
  isJsonObject,
  isWholeMsgpack,
  jsonNumber,
  mapValues,
  type JsonObject,
  type JsonValue,
} from '#core';
import { ProtoMessage } from './protobuf.js';
import {
  childType,
  decimalOf,
  isPluginObject,
  malformedValue,
  MAX_VALUE_DEPTH,
  parseJsonBytes,
  toValueType,
  Typed,
  Unknown,
  type PluginValue,
  type ValueType,
} from './value.js';

const DYNAMIC_VALUE = { msgpack: 1, json: 2 } as const;
const MSGPACK_NIL = 0xc0;
const UNKNOWN_EXTENSION = 0;
const REFINED_UNKNOWN_EXTENSION = 12;
const DECIMAL = /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/;

/** The library refuses the key `__proto__`. No UTF-8 decodes to a lone surrogate, so one can stand in. */
const PROTO_STAND_IN = '\ud800';

const textOf = (bytes: Uint8Array, start = 0, length = bytes.length): string =>
  (Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)).toString(
    'utf8',
    start,
    start + length,
  );

function unpack(bytes: Uint8Array): unknown {
  const decode = (source: Uint8Array, start: number, length: number): string => {
    const key = textOf(source, start, length);
    return key === '__proto__' ? PROTO_STAND_IN : key;
  };
  if (!isWholeMsgpack(bytes)) throw malformedValue('it is not msgpack');
  try {
    // Strings are taken raw because the library drops a byte-order mark from the long ones.
    return new Decoder({
      useBigInt64: true,
      rawStrings: true,
      keyDecoder: { canBeCached: () => true, decode },
    }).decode(bytes);
  } catch {
    throw malformedValue('it is not msgpack');
  }
}

function withoutStandIn(object: JsonObject): JsonObject {
  if (!(PROTO_STAND_IN in object)) return object;
  return Object.fromEntries(
    Object.entries(object).map(([key, item]) => [key === PROTO_STAND_IN ? '__proto__' : key, item]),
  );
}

function readNumber(raw: unknown): PluginValue {
  if (typeof raw === 'number') return decimalOf(raw);
  if (raw instanceof ExactNumber) return raw;
  const text = raw instanceof Uint8Array ? textOf(raw) : typeof raw === 'bigint' ? String(raw) : raw;
  if (typeof text === 'string' && DECIMAL.test(text)) return jsonNumber(text);
  throw malformedValue('a number was expected');
}

function readDynamic(raw: unknown, depth: number): Typed {
  const [typeJson, value] =
    Array.isArray(raw) && raw[0] instanceof Uint8Array
      ? [parseJsonBytes(raw[0]), raw[1] as unknown]
      : isJsonObject(raw)
        ? [raw.type, raw.value]
        : [];
  const type = toValueType(typeJson);
  return new Typed(type, read(value, type, depth + 1));
}

/** Reads unpacked msgpack or parsed JSON: they differ only in their leaves and in how a type is attached. */
function read(raw: unknown, type: ValueType | undefined, depth: number): PluginValue {
  if (type === undefined) throw malformedValue('it has a member that its schema lacks');
  if (depth > MAX_VALUE_DEPTH) throw malformedValue(`it is nested more than ${MAX_VALUE_DEPTH} deep`);
  if (raw === null) return null;
  if (raw instanceof ExtData) {
    return new Unknown(raw.type === REFINED_UNKNOWN_EXTENSION ? (raw.data as Uint8Array) : undefined);
  }
  if (type === 'dynamic') return readDynamic(raw, depth);
  if (type === 'number') return readNumber(raw);
  if (type === 'bool' && typeof raw === 'boolean') return raw;
  if (type === 'string' && typeof raw === 'string') return raw;
  if (type === 'string' && raw instanceof Uint8Array) return textOf(raw);

  const keyed = type[0] === 'map' || type[0] === 'object';
  if (typeof type !== 'string' && !keyed && Array.isArray(raw)) {
    return raw.map((item, index) => read(item, childType(type, index), depth + 1));
  }
  if (keyed && isJsonObject(raw) && !(raw instanceof Uint8Array)) {
    return mapValues(withoutStandIn(raw), (item, key) => read(item, childType(type, key), depth + 1));
  }
  throw malformedValue('it does not have the type that its schema gives');
}

/** Whole numbers go as integers and exact doubles as floats; the rest go as text, which keeps every digit. */
function packableNumber(value: number | ExactNumber): number | bigint | string {
  const text = String(value);
  if (/^-?\d+$/.test(text)) {
    const whole = BigInt(text);
    if (BigInt.asIntN(32, whole) === whole) return Number(whole);
    return BigInt.asIntN(64, whole) === whole ? whole : text;
  }
  return typeof value === 'number' && (!Number.isFinite(value) || isShortBinary(value)) ? value : text;
}

/** True for 0.5 and false for 0.1, whose double is only the nearest to it. */
function isShortBinary(value: number): boolean {
  return Number.isInteger(value * 2 ** 10) && Math.abs(value) < 2 ** 16;
}

/** JSON can spell half of a surrogate pair, which UTF-8 cannot. The engine reads it as U+FFFD too. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\ufffd');
}

function packable(value: PluginValue): unknown {
  if (typeof value === 'string') return wellFormed(value);
  if (value instanceof Unknown) {
    return value.refinements
      ? new ExtData(REFINED_UNKNOWN_EXTENSION, value.refinements)
      : new ExtData(UNKNOWN_EXTENSION, Uint8Array.of(0));
  }
  if (value instanceof Typed) return [Buffer.from(JSON.stringify(value.type)), packable(value.value)];
  if (typeof value === 'number' || value instanceof ExactNumber) return packableNumber(value);
  if (Array.isArray(value)) return value.map(packable);
  if (!isPluginObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [wellFormed(key), packable(item)]));
}

export function decodeMsgpack(bytes: Uint8Array, type: ValueType): PluginValue {
  return read(unpack(bytes), type, 0);
}

/** Reads the attributes of a state file, the reverse of `toStateJson`. */
export function fromStateJson(json: JsonValue, type: ValueType): PluginValue {
  return read(json, type, 0);
}

/** Reads a DynamicValue message. One that is absent or empty is null. */
export function decodeValue(message: ProtoMessage, type: ValueType): PluginValue {
  const msgpack = message.bytes(DYNAMIC_VALUE.msgpack);
  if (msgpack?.length) return decodeMsgpack(msgpack, type);
  const json = message.bytes(DYNAMIC_VALUE.json);
  return json?.length ? fromStateJson(parseJsonBytes(json), type) : null;
}

export function encodeMsgpack(value: PluginValue): Uint8Array {
  const options = { useBigInt64: true, sortKeys: true, maxDepth: 2 * MAX_VALUE_DEPTH };
  return new Encoder(options).encode(packable(value));
}

/** Makes a DynamicValue message. */
export function encodeValue(value: PluginValue): ProtoMessage {
  return ProtoMessage.of({ [DYNAMIC_VALUE.msgpack]: encodeMsgpack(value) });
}

/** Whether a DynamicValue message is null, which needs no schema. */
export function isNullValue(message: ProtoMessage): boolean {
  const msgpack = message.bytes(DYNAMIC_VALUE.msgpack);
  if (msgpack?.length) return msgpack[0] === MSGPACK_NIL;
  return ['', 'null'].includes(message.string(DYNAMIC_VALUE.json).trim());
}
