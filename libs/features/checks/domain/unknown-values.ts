import { jsonNumber, stringifyJson, type JsonObject, type JsonValue } from '#core';
import type { FieldPath } from '#terraform';

const STRING_OR_NUMBER = /'((?:[^']|'')*)'|\b(0|[1-9]\d*)\b/g;

/** What a check's text tells of the values that it turns on. SQLite does not say which parts of a value it read. */
export class CheckText {
  private readonly words: ReadonlySet<string>;

  constructor(private readonly sql: string) {
    this.words = new Set(sql.match(/[\w-]+/g));
  }

  names(path: FieldPath): boolean {
    return path.every((step) => typeof step === 'number' || this.words.has(step));
  }

  /** Whether it reads parts of what is at the path, so that no plain value could stand in for that. */
  looksInside(path: FieldPath): boolean {
    const name = path.findLast((step) => typeof step === 'string') ?? '';
    const inside = new RegExp(
      `\\b${name}"?(\\[\\d+\\])*[.[]|json_(each|tree|array_length)\\([^)]*\\b${name}\\b`,
      'i',
    );
    return this.names(path) && inside.test(this.sql);
  }

  /** The JSON of values that the check may treat in a special way. */
  get constants(): string[] {
    const found = [...this.sql.matchAll(STRING_OR_NUMBER)].flatMap(([, text, digits]): JsonValue[] => {
      if (digits !== undefined) return [jsonNumber(digits)];
      return text === undefined || text.startsWith('$')
        ? []
        : [text.replaceAll("''", "'").replaceAll('%', '')];
    });
    return [true, false, 'any other text', ...found].map((value) => stringifyJson(value));
  }

  /** The JSON of an object's values that an unknown one may be compared with, as a bucket's name is with a reference to it. */
  comparedIn(attributes: JsonObject): string[] {
    return Object.entries(attributes).flatMap(([name, value]) =>
      typeof value === 'string' && this.words.has(name) ? [stringifyJson(value)] : [],
    );
  }
}
