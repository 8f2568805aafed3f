import { LedgerError } from '#core';

/** `[*]`: any key or index. */
export const ANY_KEY: unique symbol = Symbol('[*]');
export type TraversalKey = string | number | typeof ANY_KEY;
export type TraversalStep = { readonly name: string } | { readonly key: TraversalKey };

/** What is being parsed, for error messages. */
export interface Syntax {
  readonly code: string;
  readonly noun: string;
  readonly example: string;
}

// Terraform 0.11 allowed names that begin with a digit, and they survive in old states.
const NAME_PATTERN = String.raw`[\p{ID_Continue}-]+`;
const WHOLE_NAME = new RegExp(`^${NAME_PATTERN}$`, 'u');
const NAME = new RegExp(NAME_PATTERN, 'uy');
const PLAIN_KEY = /\[\s*(\d+|\*)\s*\]/y;
const OPENING_QUOTE = /\[\s*"/y;
const CLOSING_QUOTE = /"\s*\]/y;
const BARE_KEY = /\[\s*['“”‘’]?([^\]]{0,200}?)['“”‘’]?\s*\]/y;
const NEEDS_ESCAPE = /["\\]|[$%](?=\{)|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[^])|\$\$\{|%%\{/g;
const ESCAPES = new Map([
  ['"', '\\"'],
  ['\\', '\\\\'],
  ['\n', '\\n'],
  ['\r', '\\r'],
  ['\t', '\\t'],
]);
const UNESCAPES = new Map([...ESCAPES].map(([character, escape]) => [escape, character]));
const MAX_QUOTED_LENGTH = 200;

export function isName(text: string): boolean {
  return WHOLE_NAME.test(text);
}

/** The brackets after a name, escaped as the engine does. */
export function printKey(key: TraversalKey | undefined): string {
  if (key === undefined) return '';
  if (key === ANY_KEY) return '[*]';
  return typeof key === 'number' ? `[${key}]` : `["${key.replace(NEEDS_ESCAPE, escape)}"]`;
}

function escape(character: string): string {
  if (character === '$' || character === '%') return character + character;
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return (
    ESCAPES.get(character) ?? (hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`)
  );
}

export function syntaxError(syntax: Syntax, text: string, cause: string, remedy?: string): LedgerError {
  const shown = text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text;
  return new LedgerError('invalid', syntax.code, `'${shown}' is not ${syntax.noun}: ${cause}.`, {
    remedy: remedy ?? `Write it like ${syntax.example}.`,
  });
}

/** Splits `a.b[0]["c"]` into steps: the syntax that addresses, targets and field paths share. */
export function parseTraversal(typed: string, syntax: Syntax): TraversalStep[] {
  const text = typed.trim();
  const steps: TraversalStep[] = [];
  for (let at = 0; at < text.length;) {
    const [step, end] = text[at] === '[' ? readKey(text, at, syntax) : readName(text, at, syntax);
    steps.push(step);
    at = end;
  }
  return steps;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function readName(text: string, at: number, syntax: Syntax): [TraversalStep, number] {
  if (at > 0 && text[at] !== '.') throw syntaxError(syntax, text, `character ${at + 1} is unexpected`);
  const start = at > 0 ? at + 1 : 0;
  const name = matchAt(NAME, text, start)?.[0];
  if (name === undefined) throw syntaxError(syntax, text, `a name is missing at character ${start + 1}`);
  return [{ name }, start + name.length];
}

function readKey(text: string, at: number, syntax: Syntax): [TraversalStep, number] {
  const plain = matchAt(PLAIN_KEY, text, at);
  if (plain) {
    const key = plain[1] === '*' ? ANY_KEY : Number(plain[1]);
    if (key !== ANY_KEY && !Number.isSafeInteger(key))
      throw syntaxError(syntax, text, 'an index is too large');
    return [{ key }, at + plain[0].length];
  }
  const opening = matchAt(OPENING_QUOTE, text, at);
  if (!opening) throw unquotedKeyError(text, at, syntax);
  const start = at + opening[0].length;
  let end = start;
  while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
  const closing = matchAt(CLOSING_QUOTE, text, end);
  if (!closing) throw syntaxError(syntax, text, 'a quoted key does not end with "]');
  const key = text.slice(start, end).replace(ESCAPE, (escaped) => {
    const character = unescape(escaped);
    if (character === undefined) throw syntaxError(syntax, text, `${escaped} is not a valid escape`);
    return character;
  });
  return [{ key }, end + closing[0].length];
}

function unescape(escaped: string): string | undefined {
  if (!escaped.startsWith('\\')) return escaped.slice(1);
  return escaped.length > 2 ? String.fromCodePoint(parseInt(escaped.slice(2), 16)) : UNESCAPES.get(escaped);
}

function unquotedKeyError(text: string, at: number, syntax: Syntax): LedgerError {
  const bare = matchAt(BARE_KEY, text, at);
  if (!bare) return syntaxError(syntax, text, 'a bracket is not closed');
  const key = bare[1] ?? '';
  if (/^(-?[\d.]+)?$/.test(key) && !/\..*\./.test(key)) {
    return syntaxError(syntax, text, 'a key is a whole number from 0, or text in double quotes');
  }
  const fixed = text.slice(0, at) + printKey(key) + text.slice(at + bare[0].length);
  return syntaxError(
    syntax,
    text,
    'a key lacks its double quotes, which a shell removes',
    `Put it in single quotes: '${fixed}'.`,
  );
}

/** The remedy for an index written in the old way, `a.0.b`, if the text has one. */
export function dottedIndexRemedy(steps: readonly TraversalStep[]): string | undefined {
  const isIndex = (name: string, position: number): boolean => position > 0 && /^\d+$/.test(name);
  if (!steps.some((step, position) => 'name' in step && isIndex(step.name, position))) return undefined;
  const fixed = steps.map((step, position) => {
    if ('key' in step) return printKey(step.key);
    if (isIndex(step.name, position)) return `[${step.name}]`;
    return position > 0 ? `.${step.name}` : step.name;
  });
  return `Write ${fixed.join('')}.`;
}
