import { REDACTED, type CredentialShape, type HidingReason } from '#contract';
import { getOrAdd, type JsonValue } from '#core';
import type { FieldPath } from '#terraform';
import { SensitiveAttributes } from './finding/sensitive-attributes.js';
import { shapesIn, type ShapeMatch } from './finding/shapes.js';
import { rewrite, type Subject } from './finding/subject.js';
import { findEncoded, type Span } from './matching/encodings.js';
import { isLongEnough, placeOf, SecretSet, type SecretOrigin } from './matching/secret-set.js';
import type { ShownValue } from './shown.js';

/** The objects of a state repeat their keys and most of their values. */
const MAX_REMEMBERED_TEXTS = 5000;
const MAX_REMEMBERED_LENGTH = 200;

/** Shapes do not depend on the state, and all states repeat the names of attributes. */
const MAX_SHARED_LENGTH = 48;
const shapeless = new Set<string>();

function shapesEncodedIn(text: string): ReturnType<typeof findEncoded<ShapeMatch>> {
  if (shapeless.has(text)) return [];
  const shapes = findEncoded(text, shapesIn);
  if (shapeless.size >= MAX_REMEMBERED_TEXTS) shapeless.clear();
  if (shapes.length === 0 && text.length <= MAX_SHARED_LENGTH) shapeless.add(text);
  return shapes;
}

/** What to show in place of a secret. */
export type Mask = (secret: JsonValue) => string;

const redacted: Mask = () => REDACTED;

/** Why something is hidden. Never return it as it is: it holds the secret. */
export interface Cause {
  readonly reason: HidingReason;
  readonly shape?: CredentialShape;
  readonly origin?: SecretOrigin & { readonly state: string };
  /** For a copy or a shape, the text that was found. */
  readonly secret?: string;
}

type Match = Cause & Span;
type OnHidden = (path: FieldPath, cause: Cause) => void;

/** Every value that a query returns goes through one. A `StateReader` hands them out. */
export interface Redactor {
  value(subject: Subject, mask?: Mask, onHidden?: OnHidden): ShownValue;
  /** For free text: diagnostics, notes, arguments. */
  text(text: string): string;
}

export const REVEALING: Redactor = { value: (subject) => subject.value as ShownValue, text: (text) => text };

/** One state's secrets, and the texts and places that an admin has declared harmless in it. */
export interface SecretSource {
  readonly state: string;
  readonly secrets: SecretSet;
  readonly allowed: ReadonlySet<string>;
}

/** Hides what is marked, what has a credential's name or shape, and every copy of a known secret. */
export class HidingRedactor implements Redactor {
  private readonly allowed: ReadonlySet<string>;
  private readonly sources: readonly SecretSource[];
  private readonly remembered = new Map<string, Match[]>();

  /** The first source is the state that is shown; the others are those that it reads. */
  constructor(
    sources: readonly SecretSource[],
    private readonly schemas = new SensitiveAttributes(),
  ) {
    this.allowed = sources[0]?.allowed ?? new Set();
    this.sources = sources.filter(({ secrets }) => !secrets.isEmpty);
  }

  value(subject: Subject, mask = redacted, onHidden?: OnHidden): ShownValue {
    const { type } = subject;
    const isAllowed = (path: FieldPath, value: JsonValue): value is string =>
      this.allowed.size > 0 && typeof value === 'string' && this.allowed.has(placeOf(type, path, value));
    const hideIn = (text: string, path: FieldPath, matches: Match[]): string => {
      for (const match of onHidden ? matches : []) onHidden?.(path, match);
      return masked(text, matches, mask);
    };
    const textAt = (text: string, path: FieldPath): string =>
      hideIn(text, path, isAllowed(path, text) ? this.search(text, false) : this.matchesIn(text));
    const hide = (value: JsonValue, path: FieldPath, cause: Cause): string => {
      onHidden?.(path, cause);
      return mask(value);
    };
    return rewrite(subject, this.schemas, {
      secret: (value, path, reason) =>
        reason === 'name' && isAllowed(path, value) ? textAt(value, path) : hide(value, path, { reason }),
      key: (key, path) => hideIn(key, path, this.matchesIn(key)),
      leaf: (leaf, path, walkInside) => {
        const copy = this.copyOf(isLongEnough(leaf) ? String(leaf).trim() : placeOf(type, path, leaf));
        if (copy) return hide(leaf, path, copy);
        if (typeof leaf !== 'string') return leaf;
        const inside = walkInside();
        return inside === leaf ? textAt(leaf, path) : inside;
      },
    }) as ShownValue;
  }

  text(text: string): string {
    return masked(text, this.matchesIn(text), redacted);
  }

  private isHuntedIn({ allowed }: SecretSource, secret: string): boolean {
    return !allowed.has(secret) && !this.allowed.has(secret);
  }

  private copyOf(secret: string): Cause | undefined {
    for (const source of this.sources) {
      const known = source.secrets.get(secret);
      if (known && this.isHuntedIn(source, secret))
        return { reason: 'copy', secret, origin: { ...known.origin, state: source.state } };
    }
    return undefined;
  }

  private copiesIn(text: string): Match[] {
    const matches: Match[] = [];
    for (const source of this.sources) {
      for (const copy of source.secrets.copiesIn(text))
        if (this.isHuntedIn(source, copy.secret))
          matches.push({ ...copy, reason: 'copy', origin: { ...copy.origin, state: source.state } });
    }
    return matches;
  }

  private matchesIn(text: string): Match[] {
    if (text.length > MAX_REMEMBERED_LENGTH) return this.search(text, true);
    if (this.remembered.size >= MAX_REMEMBERED_TEXTS) this.remembered.clear();
    return getOrAdd(this.remembered, text, () => this.search(text, true));
  }

  private search(text: string, withShapes: boolean): Match[] {
    const copies = this.sources.length > 0 ? findEncoded(text, (plain) => this.copiesIn(plain), true) : [];
    const shapes = withShapes ? shapesEncodedIn(text) : [];
    if (shapes.length + copies.length === 0) return [];
    return [
      shapes.map((match): Match => ({
        reason: match.secret === undefined ? 'unreadable' : 'shape',
        ...match,
      })),
      copies.map((match): Match => ({ reason: 'unreadable', ...match })),
    ].flat();
  }
}

function masked(text: string, matches: readonly Span[], mask: Mask): string {
  if (matches.length === 0) return text;
  const joined: { start: number; end: number }[] = [];
  for (const { start, end } of matches.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  const [only] = joined;
  if (only && text.slice(only.start, only.end).trim().length === text.trim().length) return mask(text);
  let shown = '';
  let copied = 0;
  for (const { start, end } of joined) {
    shown += text.slice(copied, start) + mask(text.slice(start, end));
    copied = end;
  }
  return shown + text.slice(copied);
}
