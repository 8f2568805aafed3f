import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import { getOrAdd } from '#core';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Compressed content that cannot be inspected, and so is not shown. */
interface Unreadable extends Span {
  readonly secret?: undefined;
}

/** A Kubernetes Secret in a base64 script, inside JSON, has three. */
const MAX_LAYERS = 3;

/** A way to write some characters otherwise. */
export interface Escaping {
  readonly pattern: RegExp;
  readonly decode: (escape: string) => string;
}

const PERCENT: Escaping = {
  pattern: /%[C-F][0-9A-F](%[89AB][0-9A-F]){1,3}|%[0-7][0-9A-F]/gi,
  decode: (escape) =>
    escape.length === 3
      ? String.fromCharCode(parseInt(escape.slice(1), 16))
      : Buffer.from(escape.replaceAll('%', ''), 'hex').toString(),
};

const CONTROLS: Readonly<Record<string, string>> = {
  0: '\0',
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** As in JSON, YAML and Go's `%q`. */
const BACKSLASH: Escaping = {
  pattern: /\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[^])/g,
  decode: (escape) =>
    escape.length > 2
      ? String.fromCodePoint(parseInt(escape.slice(2), 16))
      : (CONTROLS[escape.charAt(1)] ?? escape.charAt(1)),
};

/** Looks in the decoded text, if that differs, and says where the matches stand in the given one. */
export function findDecoded<Match extends Span>(
  text: string,
  { pattern, decode }: Escaping,
  find: (decoded: string) => Match[],
): Match[] {
  const decoded = text.replace(pattern, decode);
  const matches = decoded === text ? [] : find(decoded);
  if (matches.length === 0) return [];
  const offsets = new Uint32Array(decoded.length + 1);
  let [from, to] = [0, 0];
  for (const { 0: escape, index } of text.matchAll(pattern)) {
    while (from < index) offsets[to++] = from++;
    offsets.fill(from, to, (to += decode(escape).length));
    from += escape.length;
  }
  while (from <= text.length) offsets[to++] = from++;
  return matches.map((match) => ({
    ...match,
    start: offsets[match.start] ?? 0,
    end: offsets[match.end] ?? text.length,
  }));
}

const MIN_BASE64_LENGTH = 6;
const BASE64_START = /[\w+/-][\w+/\r\n-]{5}/g;
const BASE64_END = /==?|(?![\w+/\r\n-])/g;

/** Each end is searched for, since a repeat could overflow the stack on a long run. */
function base64Runs(text: string): Span[] {
  const runs: Span[] = [];
  for (BASE64_START.lastIndex = 0; BASE64_START.test(text); BASE64_START.lastIndex = BASE64_END.lastIndex) {
    BASE64_END.lastIndex = BASE64_START.lastIndex;
    BASE64_END.test(text);
    runs.push({ start: BASE64_START.lastIndex - MIN_BASE64_LENGTH, end: BASE64_END.lastIndex });
  }
  return runs;
}

const ESCAPE_START = /[%\\]/;
const GZIP_IN_BASE64 = 'H4sI';

/** For all the gzip in one text, so that a small one cannot cost much. Scripts compress far less than this. */
function unzipBudget({ length }: string): { bytes: number } {
  return { bytes: Math.min(16 * 1024 * 1024, 64 * 1024 + 100 * length) };
}

/** The texts that a run of base64 may stand for; undefined if it is compressed and cannot be read. */
function decodings(run: string, guesses: boolean, budget: { bytes: number }): string[] | undefined {
  const base64 = run.replace(/[\r\n]/g, '');
  const bytes = Buffer.from(base64, 'base64');
  if (base64.startsWith(GZIP_IN_BASE64)) {
    try {
      const unzipped = gunzipSync(bytes, { maxOutputLength: budget.bytes });
      budget.bytes -= unzipped.length;
      return [unzipped.toString()];
    } catch {
      budget.bytes = 0;
      return undefined;
    }
  }
  // Scripts for Windows are UTF-16.
  const wide = bytes[1] === 0 || bytes[3] === 0 ? [bytes.toString('utf16le')] : [];
  if (isUtf8(bytes)) return [bytes.toString(), ...wide];
  const shifted = guesses
    ? [0, 1, 2, 3].map((skipped) => Buffer.from(base64.slice(skipped), 'base64').toString())
    : [];
  return [...wide, ...shifted];
}

const MAX_REMEMBERED_RUN = 40;
const MAX_REMEMBERED_RUNS = 2000;
const remembered = [new Map<string, string[]>(), new Map<string, string[]>()] as const;

/** Most runs are ordinary words, which every state repeats. */
function decodingsOfWord(run: string, guesses: boolean, budget: { bytes: number }): string[] | undefined {
  if (run.includes('\n') || run.includes('\r') || run.startsWith(GZIP_IN_BASE64))
    return decodings(run, guesses, budget);
  const known = remembered[guesses ? 1 : 0];
  if (known.size >= MAX_REMEMBERED_RUNS) known.clear();
  return getOrAdd(known, run, () => decodings(run, guesses, budget) ?? []);
}

/**
 * Looks in a text and in all that it decodes to. A match inside base64 covers the whole run. With `guesses`, a run
 * that is no text is tried from each place at which base64 could begin in it.
 */
export function findEncoded<Match extends Span>(
  text: string,
  find: (text: string) => Match[],
  guesses = false,
  layers = MAX_LAYERS,
  budget = unzipBudget(text),
): (Match | Unreadable)[] {
  const plain = find(text);
  if (layers === 0 || plain.some(({ start, end }) => text.length - (end - start) < MIN_BASE64_LENGTH))
    return plain;
  if (text.length < MIN_BASE64_LENGTH && !ESCAPE_START.test(text)) return plain;
  const parts: (Match | Unreadable)[][] = [plain];
  const inside = (decoded: string): (Match | Unreadable)[] =>
    findEncoded(decoded, find, guesses, layers - 1, budget);
  if (text.includes('%')) parts.push(findDecoded(text, PERCENT, inside));
  if (text.includes('\\')) parts.push(findDecoded(text, BACKSLASH, inside));
  for (const { start, end } of base64Runs(text)) {
    const run = text.slice(start, end).trimEnd();
    if (run.length < MIN_BASE64_LENGTH) continue;
    const span = { start, end: start + run.length };
    const texts =
      run.length > MAX_REMEMBERED_RUN
        ? decodings(run, guesses, budget)
        : decodingsOfWord(run, guesses, budget);
    if (!texts) parts.push([span]);
    for (const decoded of texts ?? []) {
      const matches = isNoise(decoded) ? find(decoded) : inside(decoded);
      if (matches.length > 0) parts.push(matches.map((match) => ({ ...match, ...span })));
    }
  }
  return parts.length === 1 ? plain : parts.flat();
}

/** What a wrong guess gives. A right one has such characters only at its ends, where other text touched the run. */
function isNoise(decoded: string): boolean {
  const middle = decoded.length >> 1;
  return decoded.slice(middle, middle + 32).includes('\ufffd');
}
