import { ExactNumber, type JsonLeaf } from '#core';
import { escapeAsEngine, type FieldPath } from '#terraform';
import { findDecoded, type Escaping, type Span } from './encodings.js';
import { MIN_EMBEDDED_LENGTH, TextIndex } from './text-index.js';

/** Shorter values are hidden only where they were marked: hunting for "1" or "yes" would hide everything. */
const MIN_WHOLE_LENGTH = 4;
const NOT_WORTH_HUNTING = new Set(['true', 'false', 'null', 'none']);

/** Attributes that the engine or a provider fills with an unmarked copy of another. */
const COPIES: ReadonlyMap<unknown, string> = new Map([
  ['output', 'input'],
  ['tags_all', 'tags'],
]);

const PLACE_PREFIX = '\0place:';

/** The engine breaks the lines of an error, YAML folds and indents them, and a URL has `+` for a space. */
const WHITE_SPACE: Escaping = { pattern: /[\s+]{2,65536}|[^\S ]|\+/g, decode: () => ' ' };

export function isLongEnough(leaf: JsonLeaf): boolean {
  const text = String(leaf);
  if (typeof leaf === 'number' || leaf instanceof ExactNumber) return text.length >= MIN_EMBEDDED_LENGTH;
  return text.trim().length >= MIN_WHOLE_LENGTH && !NOT_WORTH_HUNTING.has(text);
}

/** A value together with where it stood, in any list position and in any object of the type. */
export function placeOf(type: string, path: FieldPath, leaf: JsonLeaf): string {
  const [first, ...rest] = path.filter((step) => typeof step === 'string');
  return PLACE_PREFIX + JSON.stringify([type, COPIES.get(first) ?? first, ...rest, String(leaf)]);
}

/** Decoding a text finds most copies. These are for when what stands before a copy, such as a `%`, upsets that. */
function spellingsOf(secret: string): Set<string> {
  const json = JSON.stringify(secret).slice(1, -1);
  const url = encodeURIComponent(Buffer.from(secret).toString());
  const asEngine = url.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return new Set([
    secret,
    /\s/.test(secret) ? secret.replace(WHITE_SPACE.pattern, ' ') : secret,
    json,
    escapeAsEngine(json),
    url,
    asEngine.replaceAll('%20', '+'),
  ]);
}

/** Where a secret was first seen. Keys further in may be secret themselves. */
export interface SecretOrigin {
  readonly address?: string;
  readonly attribute?: string;
}

/** A value that is hunted from now on or, if `spared`, no longer. */
export interface SecretChange {
  readonly text: string;
  readonly origin?: SecretOrigin;
  readonly spared?: boolean;
}

interface Entry {
  change: SecretChange;
  batch: number;
}

export interface CopyMatch extends Span {
  readonly secret: string;
  readonly origin?: SecretOrigin;
}

/** The secrets of one state, in memory only. */
export class SecretSet {
  private readonly entries = new Map<string, Entry>();
  /** Those that are too short to look for inside a text, by their spellings. */
  private readonly short = new Map<string, Entry>();
  private readonly index = new TextIndex<Entry>();
  private hasWords = false;
  /** Roughly the memory used, in bytes. */
  weight = 1;

  /** Queries may load the same batches side by side, so an older change never undoes a newer one. */
  apply(change: SecretChange, batch = 0): void {
    const { text } = change;
    const known = this.entries.get(text);
    if (known) return void (batch >= known.batch && Object.assign(known, { change, batch }));
    const entry = { change, batch };
    this.entries.set(text, entry);
    this.weight += 600 + text.length;
    if (text.startsWith(PLACE_PREFIX)) return;
    this.hasWords ||= /\s/.test(text);
    for (const spelling of spellingsOf(text)) {
      if (Math.min(text.length, spelling.length) < MIN_EMBEDDED_LENGTH) this.short.set(spelling, entry);
      else this.index.add(spelling, entry);
    }
  }

  get isEmpty(): boolean {
    return this.entries.size === 0;
  }

  /** Takes a text or a place. */
  get(text: string): SecretChange | undefined {
    const change = this.entries.get(text)?.change;
    return change?.spared ? undefined : change;
  }

  copiesIn(text: string): CopyMatch[] {
    const whole = this.short.get(text.trim());
    const inside = this.index.find(text);
    const spaced = this.hasWords ? findDecoded(text, WHITE_SPACE, (plain) => this.index.find(plain)) : [];
    if (!whole && inside.length + spaced.length === 0) return [];
    return [whole ? [{ start: 0, end: text.length, value: whole }] : [], inside, spaced]
      .flat()
      .flatMap(({ start, end, value: { change } }) =>
        change.spared ? [] : { start, end, secret: change.text, origin: change.origin },
      );
  }
}
