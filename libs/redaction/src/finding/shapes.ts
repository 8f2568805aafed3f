import type { CredentialShape } from '#contract';
import { isPlainPlaceholder } from '#terraform';
import type { Span } from '../matching/encodings.js';
import { isSecretName } from './names.js';
import { wellKnownTokens } from './tokens.js';

// Every repeat here is bounded, so the time is linear in the text and the stack stays small. A process that has
// compiled many patterns stops optimising them, and then even a plain `+` takes stack for each character.

export interface ShapeMatch extends Span {
  readonly shape: CredentialShape;
  readonly secret: string;
}

const KEY_BEGIN = /-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY( BLOCK)?-----/g;
const KEY_END = /-----END [A-Z0-9 ]{0,60}-----/g;

function* privateKeys(text: string): Generator<Span> {
  let end = 0;
  for (const { index: start } of text.includes('PRIVATE KEY') ? text.matchAll(KEY_BEGIN) : []) {
    if (start < end) continue;
    KEY_END.lastIndex = start;
    end = KEY_END.test(text) ? KEY_END.lastIndex : text.length;
    yield { start, end };
  }
}

/** A password that was not encoded may hold `@` and `/`, so it runs to the last `@`. Digits and a slash are a port. */
const URL_PASSWORD = /:\/\/[^\s:/@"[]{0,128}:(?!\d{1,5}\/)([^\s"]{1,256})@/dg;
const HEADER_CREDENTIAL = /\b(?:Bearer|Basic) (?=[A-Za-z]{0,64}[\d=])([\w.~+/=-]{12,4096})/dg;

function* captured(text: string, pattern: RegExp): Generator<Span> {
  for (const { indices } of text.matchAll(pattern)) {
    const [start = 0, end = 0] = indices?.[1] ?? [];
    yield { start, end };
  }
}

const MAY_NAME_CREDENTIAL = /pass|pw|secret|token|key|psk|connection|authorization/i;
const ASSIGNMENT = /(?<![\w.-])([\w.-]{1,4096})(["']?)([ \t]{0,8}=(?![=>~])[ \t]{0,8}|:[ \t]{0,8}| (?!-))/g;
const LINE_START = /(^|\n)[ \t]*(- )?$/;
const MAX_INDENT = 80;

/** Where a value ends. Inside JSON text, a line ends at an escaped newline. */
const VALUES = {
  '"': /(?:[^"\\\n]|\\.){0,4096}/y,
  "'": /[^'\n]{0,4096}/y,
  line: /(?:[^\\\r\n]|\\[^nr"]){0,4096}/y,
  word: /(?:[^\s\\"]|\\[^nr"]){0,4096}/y,
  query: /[^\s&"'\\]{0,4096}/y,
  field: /[^;\r\n"\\]{0,4096}/y,
};

function valuePattern(
  text: string,
  { 1: name = '', 2: quote, 3: sign = '', index }: RegExpExecArray,
): RegExp | undefined {
  if (sign === ' ') return name.startsWith('--') && !quote ? VALUES.word : undefined;
  const before = text.slice(Math.max(0, index - MAX_INDENT), index);
  if (sign.includes('=')) {
    if (/[?&]$/.test(before)) return VALUES.query;
    return before.endsWith(';') ? VALUES.field : VALUES.word;
  }
  // Elsewhere a colon is prose, or part of an ARN.
  if (quote) return VALUES.word;
  return sign !== ':' && LINE_START.test(before) ? VALUES.line : undefined;
}

/** `DB_PASS=…` in a script, `password: …` in YAML, `--token …` in a command. */
function* assignments(text: string): Generator<Span> {
  if (!MAY_NAME_CREDENTIAL.test(text)) return;
  let end = 0;
  for (const match of text.matchAll(ASSIGNMENT)) {
    const unquoted = match.index >= end && isSecretName(match[1] ?? '') && valuePattern(text, match);
    if (!unquoted) continue;
    const next = match.index + match[0].length;
    const quote = text[next];
    const isQuoted = quote === '"' || quote === "'";
    // After a quoted name and a colon, what has no quotes is a number, a list or an object.
    if (!isQuoted && match[2] && !match[3]?.includes('=')) continue;
    const [pattern, start] = isQuoted ? [VALUES[quote], next + 1] : [unquoted, next];
    pattern.lastIndex = start;
    end = start + (pattern.exec(text)?.[0].trimEnd().length ?? 0);
    yield { start, end };
  }
}

/** What stands in for a credential: a variable, a command, a template, a switch, the start of a YAML block. */
const NO_CREDENTIAL =
  /^(\$[({]|\$[A-Z_][A-Z0-9_]{0,4096}$|`|\{\{|<[\w -]{1,4096}>$|\(\w{1,4096}\)$|(true|false|null|none|[|>][+-]?|\{\}?|\[\]?)?$)/;

/** The credentials that a text holds, by their shape alone. */
export function shapesIn(text: string): ShapeMatch[] {
  const found: ShapeMatch[] = [];
  const add = (shape: CredentialShape, spans: Iterable<Span>): void => {
    for (const { start, end } of spans) {
      const secret = text.slice(start, end);
      if (!NO_CREDENTIAL.test(secret) && !isPlainPlaceholder(secret))
        found.push({ start, end, shape, secret });
    }
  };
  add('private-key', privateKeys(text));
  if (text.includes('@')) add('url-password', captured(text, URL_PASSWORD));
  add('assignment', assignments(text));
  if (text.includes(' ')) add('token', captured(text, HEADER_CREDENTIAL));
  add('token', wellKnownTokens(text));
  return found;
}
