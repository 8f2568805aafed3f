import { isUtf8 } from 'node:buffer';
import { ExactNumber, type JsonLeaf, type JsonValue } from '#core';
import { escapeAsEngine, isPlainPlaceholder, visitLeaves, type FieldPath } from '#terraform';
import { markedParts, type Subject } from './subject.js';

/** Shorter values are hidden only where they were marked: hunting for "1" or "yes" would hide everything. */
const MIN_WHOLE_LENGTH = 4;
const MIN_EMBEDDED_LENGTH = 6;
const NOT_WORTH_HUNTING = new Set(['true', 'false', 'null', 'none']);

/** Attributes that the engine or a provider fills with an unmarked copy of another. */
const COPIES: ReadonlyMap<unknown, string> = new Map([
  ['output', 'input'],
  ['tags_all', 'tags'],
]);

const PLACE_PREFIX = '\0place:';
const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/;
/** A line of a PEM key, which YAML and scripts indent or end otherwise, so that the whole is not found. */
const KEY_LINE = /^[A-Za-z0-9+/]{14,}={0,2}$/;

function isHunted(leaf: JsonLeaf): boolean {
  const text = String(leaf);
  if (typeof leaf === 'number' || leaf instanceof ExactNumber) return text.length >= MIN_EMBEDDED_LENGTH;
  return text.trim().length >= MIN_WHOLE_LENGTH && !NOT_WORTH_HUNTING.has(text);
}

/** A short value together with where it stood, in any list position and in any object of the type. */
function placeOf(type: string, path: FieldPath, leaf: JsonLeaf): string {
  const [first, ...rest] = path.filter((step) => typeof step === 'string');
  return PLACE_PREFIX + JSON.stringify([type, COPIES.get(first) ?? first, ...rest, String(leaf)]);
}

function decodedText(text: string): string | undefined {
  const bytes = text.length % 4 === 0 && BASE64.test(text) ? Buffer.from(text, 'base64') : undefined;
  return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}

function formsOf(text: string): string[] {
  const lines = text.split('\n').map((line) => line.trim());
  return [text, ...lines.filter((line) => KEY_LINE.test(line))];
}

/** What to remember of a secret value that stands at a path in an object of the type. */
export function secretsAt(type: string, path: FieldPath, value: JsonValue): string[] {
  const found = new Set<string>();
  visitLeaves(value, (leaf, inner) => {
    if (leaf === null || isPlainPlaceholder(leaf)) return;
    if (!isHunted(leaf)) return void found.add(placeOf(type, [...path, ...inner], leaf));
    const text = String(leaf).trim();
    const decoded = decodedText(text);
    const texts = decoded !== undefined && isHunted(decoded) ? [text, decoded.trim()] : [text];
    for (const form of texts.flatMap(formsOf)) found.add(form);
  });
  return [...found];
}

/** What to remember of a subject so that its secrets are hidden wherever they turn up. */
export function secretsOf(subject: Subject): string[] {
  const secrets = markedParts(subject).flatMap(({ path, value }) => secretsAt(subject.type, path, value));
  return [...new Set(secrets)];
}

/** How a secret is spelled inside JSON text, the engine's JSON and URLs, and with single spaces. */
function spellingsOf(secret: string): Set<string> {
  const json = JSON.stringify(secret).slice(1, -1);
  const url = encodeURIComponent(Buffer.from(secret).toString());
  return new Set([
    secret,
    // A key is found line by line.
    secret.startsWith('-----BEGIN ') ? secret : secret.replace(/\s+/g, ' '),
    json,
    escapeAsEngine(json),
    url,
    new URLSearchParams([['', secret]]).toString().slice(1),
  ]);
}

export type Range = readonly [start: number, end: number];

/** The secrets of one state, in memory only. */
export class SecretSet {
  private readonly texts = new Set<string>();
  private readonly places = new Set<string>();
  /** With this, searching a text costs the same however many secrets there are. */
  private readonly lengthsByPrefix = new Map<string, Set<number>>();
  private hasWords = false;
  /** Roughly the memory used, in bytes. */
  weight = 1;

  /** Takes an item of `secretsOf`. */
  add(secret: string): void {
    this.weight += 200 + secret.length;
    if (secret.startsWith(PLACE_PREFIX)) return void this.places.add(secret);
    this.hasWords ||= /\s/.test(secret);
    for (const text of spellingsOf(secret)) {
      this.texts.add(text);
      if (secret.length < MIN_EMBEDDED_LENGTH) continue;
      const prefix = text.slice(0, MIN_EMBEDDED_LENGTH);
      this.lengthsByPrefix.set(
        prefix,
        (this.lengthsByPrefix.get(prefix) ?? new Set<number>()).add(text.length),
      );
    }
  }

  get hasTexts(): boolean {
    return this.texts.size > 0;
  }

  hasText(text: string): boolean {
    return this.texts.has(text.trim());
  }

  hasLeaf(type: string, path: FieldPath, leaf: JsonLeaf): boolean {
    if (isHunted(leaf)) return this.hasText(String(leaf));
    return this.places.size > 0 && this.places.has(placeOf(type, path, leaf));
  }

  /** Where secrets stand inside the text, also with other white space: the engine breaks the lines of an error. */
  rangesIn(text: string): Range[] {
    const exact = this.exactRangesIn(text);
    const spaced = this.hasWords ? text.replace(/\s+/g, ' ') : text;
    const respaced = spaced === text ? [] : this.exactRangesIn(spaced);
    if (respaced.length === 0) return exact;
    const offsets = Array.from(text.matchAll(/\s+|\S/g), ({ index }) => index);
    return [
      ...exact,
      ...respaced.map(([start, end]): Range => [offsets[start] ?? 0, offsets[end] ?? text.length]),
    ];
  }

  private exactRangesIn(text: string): Range[] {
    const ranges: Range[] = [];
    for (
      let start = 0;
      this.lengthsByPrefix.size > 0 && start + MIN_EMBEDDED_LENGTH <= text.length;
      start++
    ) {
      for (const length of this.lengthsByPrefix.get(text.slice(start, start + MIN_EMBEDDED_LENGTH)) ?? []) {
        if (this.texts.has(text.slice(start, start + length)))
          ranges.push([start, Math.min(start + length, text.length)]);
      }
    }
    return ranges;
  }
}
