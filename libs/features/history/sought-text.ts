import { REDACTED } from '#contract';

/** What JSON may write in another way: its punctuation and spaces, and the characters that are commonly escaped. */
const RESPELT = /[\s\p{Cc}"\\/<>&{}[\]:,]+/u;

/** Any other escape could spell a part of the text. The engine writes these three for <, > and &. */
const RARE_ESCAPE = /\\u(?!003c|003e|0026)/i;

/** Keys are not searched, and common words are the names of attributes in almost every object. */
const NOT_IN_KEY = '(?![\\w-]{0,100}":)';

/** A few words rule out nearly as much as all of them. */
const MAX_WORDS = 4;

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A text to find inside others, in upper or lower case. */
export class SoughtText {
  private readonly whole: RegExp;
  private readonly words: readonly RegExp[];

  constructor(text: string) {
    this.whole = new RegExp(literally(text), 'iu');
    this.words = text
      .split(RESPELT)
      .filter((word) => word !== '')
      .sort((a, b) => b.length - a.length)
      .slice(0, MAX_WORDS)
      .map((word) => new RegExp(literally(word) + NOT_IN_KEY, 'iu'));
  }

  isIn(text: string): boolean {
    return this.whole.test(text);
  }

  /** Where it first stands in a redacted text, without touching a stand-in for a secret. */
  indexInShown(shown: string): number | undefined {
    let start = 0;
    for (const part of shown.split(REDACTED)) {
      const index = part.search(this.whole);
      if (index >= 0) return start + index;
      start += part.length + REDACTED.length;
    }
    return undefined;
  }

  /** A quick look at an object's JSON. It holds for every object that has the text. */
  mayBeIn(json: string): boolean {
    return this.words.every((word) => word.test(json)) || RARE_ESCAPE.test(json);
  }
}
