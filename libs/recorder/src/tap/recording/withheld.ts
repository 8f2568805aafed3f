import type { Diagnostic, SourceLocation } from '#recording';
import { leavesOf, type PluginValue } from '#terraform';

const PLACEHOLDER = '(not recorded)';
/** Shorter values, such as `true` or `https`, are no secrets and would match ordinary words. */
const MIN_LENGTH = 6;
const MIN_WORD_LENGTH = 8;

/** The forms in which a provider may quote a value. A header's value is often quoted without its scheme. */
function spellings(text: string): string[] {
  const words = text.split(/\s+/).filter((word) => word.length >= MIN_WORD_LENGTH);
  return [text, ...words].flatMap((part) => {
    const bytes = Buffer.from(part);
    return [
      part,
      JSON.stringify(part).slice(1, -1),
      encodeURIComponent(bytes.toString()),
      bytes.toString('base64'),
    ];
  });
}

/** The engine breaks the lines of an error, so any white space may stand between a value's words. */
function scrubbed(text: string, secret: string): string {
  const words = secret.trim().split(/\s+/);
  if (words.length === 1) return text.replaceAll(secret, PLACEHOLDER);
  if (!words.every((word) => text.includes(word))) return text;
  const offsets = Array.from(text.matchAll(/\s+|\S/g), ({ index }) => index);
  const spaced = words.join(' ');
  let start = 0;
  const kept = text
    .replace(/\s+/g, ' ')
    .split(spaced)
    .map(({ length }) => {
      const part = text.slice(offsets[start] ?? text.length, offsets[start + length]);
      start += length + spaced.length;
      return part;
    });
  return kept.join(PLACEHOLDER);
}

/** Values that must never be stored, remembered in order to take them out of the messages that echo them. */
export class Withheld {
  private readonly texts = new Set<string>();
  private longestFirst: string[] | undefined;

  add(value: PluginValue): void {
    for (const leaf of leavesOf(value)) {
      if (typeof leaf !== 'string' || leaf.length < MIN_LENGTH || this.texts.has(leaf)) continue;
      for (const spelling of spellings(leaf)) this.texts.add(spelling);
      this.longestFirst = undefined;
    }
  }

  readonly scrub = (text: string): string => {
    this.longestFirst ??= [...this.texts].sort((a, b) => b.length - a.length);
    return this.longestFirst.reduce(scrubbed, text);
  };

  scrubLocation({ file, line, block }: SourceLocation): SourceLocation {
    return { file: this.scrub(file), line, block: block && this.scrub(block) };
  }

  scrubDiagnostic({ severity, summary, detail }: Diagnostic): Diagnostic {
    return { severity, summary: this.scrub(summary), detail: detail ? this.scrub(detail) : undefined };
  }
}
