import { jsonNumber, type JsonObject, type JsonValue } from '#core';
import type { FieldPath } from '#terraform';

const COMMENT_STRING_OR_NUMBER = /--[^\n]*|\/\*[^]*?\*\/|'((?:[^']|'')*)'|\b(0|[1-9]\d*)\b/g;
const PATH_STEP = /\."([^"]*)"|\.([^.[]+)|\[(\d{1,2})\]/g;

function holding([step, ...rest]: FieldPath, leaf: JsonValue): JsonValue {
  if (step === undefined) return leaf;
  const inner = holding(rest, leaf);
  return typeof step === 'string' ? { [step]: inner } : Array.from({ length: step + 1 }, () => inner);
}

/** What a check's text tells of the values that it turns on. SQLite does not say which parts of a value it read. */
export class CheckText {
  /** Values that the check may treat in a special way. */
  readonly constants: JsonValue[] = [true, false, 'any other text'];
  private readonly paths: FieldPath[] = [];
  private readonly words = new Set<string>();

  constructor(sql: string) {
    for (const [, quoted, digits] of sql.matchAll(COMMENT_STRING_OR_NUMBER)) {
      if (digits !== undefined) this.constants.push(jsonNumber(digits));
      if (quoted === undefined) continue;
      const text = quoted.replaceAll("''", "'");
      const steps = [...text.matchAll(PATH_STEP)].map(([, key, name, index]) => key ?? name ?? Number(index));
      if (text.startsWith('$')) this.paths.push(steps);
      else this.constants.push(text.replaceAll('%', ''));
      // `attributes ->> 'acl'` names one too.
      for (const word of text.startsWith('$') ? steps : [text]) this.words.add(String(word));
    }
  }

  names(path: FieldPath): boolean {
    return path.every((step) => typeof step === 'number' || this.words.has(step));
  }

  /** The values of an object that an unknown one may be compared with, as a bucket's name is with a reference to it. */
  comparedIn(attributes: JsonObject): JsonValue[] {
    return Object.entries(attributes).flatMap(([name, value]) =>
      typeof value === 'string' && this.words.has(name) ? [value] : [],
    );
  }

  /** Blocks that have a constant where the check looks into what is at one of these paths. */
  blocksAt(unknown: readonly FieldPath[]): JsonValue[] {
    const names = new Set(unknown.map((path) => path.at(-1)));
    const insides = this.paths.flatMap((path) =>
      path.flatMap((step, at) =>
        typeof step === 'string' && names.has(step) && at < path.length - 1 ? [path.slice(at + 1)] : [],
      ),
    );
    return insides.flatMap((inside) => this.constants.map((constant) => holding(inside, constant)));
  }

  /** For a check that goes through a list: its one item is a constant, or has one where a path looks. */
  get lists(): JsonValue[] {
    return [[], ...this.paths].flatMap((path) => this.constants.map((constant) => [holding(path, constant)]));
  }
}
