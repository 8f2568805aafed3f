import { REDACTED } from '#contract';
import type { JsonValue } from '#core';
import { encodedSecretRanges } from './base64.js';
import type { Range, SecretSet } from './secret-set.js';
import type { ShownValue } from './shown.js';
import { rewrite, type Subject } from './subject.js';

/** A Kubernetes Secret in a base64 script is encoded twice. */
const MAX_BASE64_LAYERS = 2;

/** What to show in place of a secret. */
export type Mask = (secret: JsonValue) => string;

const redacted: Mask = () => REDACTED;

/** Every value that a query returns goes through one. A `StateReader` hands them out. */
export interface Redactor {
  value(subject: Subject, mask?: Mask): ShownValue;
  /** For free text: diagnostics, notes, arguments. */
  text(text: string): string;
}

export const REVEALING: Redactor = { value: (subject) => subject.value as ShownValue, text: (text) => text };

/** Hides what is marked, what has a secret's name, and every copy of a known secret. */
export class HidingRedactor implements Redactor {
  constructor(private readonly sets: readonly SecretSet[]) {}

  value(subject: Subject, mask = redacted): ShownValue {
    return rewrite(subject, {
      secret: mask,
      key: (key) => this.text(key, mask),
      leaf: (leaf, path, walkInside) => {
        if (this.sets.some((set) => set.hasLeaf(subject.type, path, leaf))) return mask(leaf);
        if (typeof leaf !== 'string') return leaf;
        const inside = walkInside();
        return inside === leaf ? this.text(leaf, mask) : inside;
      },
    }) as ShownValue;
  }

  text(text: string, mask = redacted): string {
    if (this.isSecret(text)) return mask(text);
    let shown = '';
    let copied = 0;
    for (const [start, end] of merged(this.rangesIn(text, MAX_BASE64_LAYERS))) {
      shown += text.slice(copied, start) + mask(text.slice(start, end));
      copied = end;
    }
    return shown + text.slice(copied);
  }

  private isSecret(text: string): boolean {
    return this.sets.some((set) => set.hasText(text));
  }

  private rangesIn(text: string, layers: number): Range[] {
    const plain = this.sets.flatMap((set) => set.rangesIn(text));
    if (layers === 0 || !this.sets.some((set) => set.hasTexts)) return plain;
    const encoded = encodedSecretRanges(
      text,
      (decoded, aligned) =>
        (aligned && this.isSecret(decoded)) || this.rangesIn(decoded, layers - 1).length > 0,
    );
    return [...plain, ...encoded];
  }
}

function merged(ranges: Range[]): Range[] {
  const joined: [number, number][] = [];
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}
