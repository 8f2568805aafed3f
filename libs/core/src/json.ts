import { LedgerError } from './errors.js';

/** A JSON number that a double cannot hold, kept as it was written. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }
}

export type JsonLeaf = null | boolean | string | number | ExactNumber;
export type JsonValue = JsonLeaf | JsonValue[] | JsonObject;

/** Keys such as `__proto__` are own properties: read with `ownValue`, build with `Object.fromEntries`. */
export interface JsonObject {
  [key: string]: JsonValue;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
  );
}

export function ownValue(object: JsonObject, key: string): JsonValue | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** A copy with each value changed. Several times faster than `Object.fromEntries`, and as safe with `__proto__`. */
export function mapValues<From, To>(
  object: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  const copy: Record<string, unknown> = { ...object };
  for (const key in copy) copy[key] = change(copy[key] as From, key);
  return copy as Record<string, To>;
}

/** The number that `text` spells: a double when that prints back as the same text. */
export function jsonNumber(text: string): number | ExactNumber {
  const value = Number(text);
  return String(value) === text ? value : new ExactNumber(text);
}

/** Values are walked by recursion. This is the deepest state that a server takes, and room for what wraps it. */
const MAX_JSON_DEPTH = 1100;
const BACKSLASH = 0x5c;
const QUOTE_OR_NUMBER = /"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
/** A double prints every other number back as it was written. */
const UNUSUAL_NUMBER = /(?:^|[:,[])\s*(?:-0|-?\d{16}|-?\d+[.eE])/;

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (text.charCodeAt(quote - 1 - slashes) === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

/** Every number in the text that needs an ExactNumber, with its offset. */
function exactNumbersIn(text: string): { offset: number; number: ExactNumber }[] {
  const found = [];
  QUOTE_OR_NUMBER.lastIndex = 0;
  for (let token = QUOTE_OR_NUMBER.exec(text); token; token = QUOTE_OR_NUMBER.exec(text)) {
    if (token[0] === '"') {
      QUOTE_OR_NUMBER.lastIndex = endOfString(text, token.index + 1);
      continue;
    }
    const number = jsonNumber(token[0]);
    if (number instanceof ExactNumber) found.push({ offset: token.index, number });
  }
  return found;
}

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => nestsDeeperThan(item, levels - 1));
  for (const key in value) if (nestsDeeperThan(value[key as keyof object], levels - 1)) return true;
  return false;
}

function parseRounded(text: string): JsonValue {
  let value: JsonValue;
  try {
    value = JSON.parse(text) as JsonValue;
  } catch {
    // The SyntaxError quotes the text, which may be a secret.
    throw new LedgerError('invalid', 'bad_json', 'The text is not valid JSON.');
  }
  if (text.length > 2 * MAX_JSON_DEPTH && nestsDeeperThan(value, MAX_JSON_DEPTH)) {
    throw new LedgerError('invalid', 'json_too_deep', `The JSON is nested more than ${MAX_JSON_DEPTH} deep.`);
  }
  return value;
}

/**
 * `JSON.parse` that keeps every digit. Lossless parsers on npm are ten times slower and mishandle
 * `__proto__`, so the native parser does the work: a second pass, with the rare long numbers quoted,
 * differs from the first exactly where they stand.
 */
export function parseJson(text: string): JsonValue {
  const rounded = parseRounded(text);
  const exact = UNUSUAL_NUMBER.test(text) ? exactNumbersIn(text) : [];
  if (exact.length === 0) return rounded;

  let quoted = '';
  let copied = 0;
  for (const { offset, number } of exact) {
    quoted += `${text.slice(copied, offset)}"${number.text}"`;
    copied = offset + number.text.length;
  }
  return withExactNumbers(rounded, JSON.parse(quoted + text.slice(copied)) as JsonValue);
}

function withExactNumbers(rounded: JsonValue, quoted: JsonValue | undefined): JsonValue {
  if (typeof rounded === 'number' && typeof quoted === 'string') return new ExactNumber(quoted);
  if (Array.isArray(rounded)) {
    return rounded.map((item, index) => withExactNumbers(item, (quoted as JsonValue[])[index]));
  }
  if (!isJsonObject(rounded)) return rounded;
  return mapValues(rounded, (item, key) => withExactNumbers(item, (quoted as JsonObject)[key]));
}

/** `JSON.stringify` for plain data that may hold ExactNumbers. */
export function stringifyJson(value: unknown, indent = ''): string {
  if (!holdsExactNumber(value)) return JSON.stringify(value ?? null, null, indent);
  return write(value, indent, indent === '' ? '' : '\n');
}

function holdsExactNumber(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(holdsExactNumber);
  for (const key in value) if (holdsExactNumber(value[key as keyof object])) return true;
  return value instanceof ExactNumber;
}

function write(value: unknown, indent: string, margin: string): string {
  if (value instanceof ExactNumber) return value.text;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);

  const inner = margin + indent;
  const enclose = (open: string, items: string[], close: string): string =>
    items.length === 0 ? open + close : `${open}${inner}${items.join(`,${inner}`)}${margin}${close}`;
  if (Array.isArray(value)) {
    const items = value.map((item) => write(item, indent, inner));
    return enclose('[', items, ']');
  }
  const colon = indent === '' ? ':' : ': ';
  const members = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => JSON.stringify(key) + colon + write(item, indent, inner));
  return enclose('{', members, '}');
}

/** Structural equality; the order of keys does not count. */
export function jsonEqual(a: JsonValue | undefined, b: JsonValue | undefined): boolean {
  if (a === b) return true;
  if (a instanceof ExactNumber) return b instanceof ExactNumber && a.text === b.text;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => jsonEqual(item, b[index]));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => jsonEqual(a[key], ownValue(b, key)));
}
