import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type Document,
  type Node,
} from 'yaml';
import { didYouMean, LedgerError } from '#core';
import { quoted, ruleError } from './rule-error.js';
import { MAX_YAML_DEPTH, whereTooDeep } from './yaml-depth.js';

const MAX_FILE_LENGTH = 256 * 1024;
/** Aliases can make a short file stand for a huge one. */
const MAX_VALUES = 50_000;
const MAX_MERGE_DEPTH = 20;
const MERGE_KEY = '<<';
const QUOTING = `Indent with spaces, and put single quotes around a value that holds any of * [ ] { } , : # \\ or begins with ! & | > % @.`;

/** A value of the file, for errors that are found only later. */
export interface Located<Value> {
  readonly value: Value;
  /** As it is written. */
  readonly text: string;
  /** The file and line, such as `tfledger.yaml:4`. */
  readonly place: string;
}

interface Source {
  readonly file: string;
  readonly text: string;
  readonly lines: LineCounter;
  readonly document: Document | undefined;
  readonly aliased: Map<Node, Node | undefined>;
  values: number;
}

/** A part of a YAML file that knows where it stands. Every scalar is text: `409` and `1.10` stay as typed. */
export class YamlValue {
  private readonly node: Node | undefined;

  private constructor(
    private readonly source: Source,
    written: Node | undefined,
    /** What messages call it: the setting that it belongs to. */
    private readonly label: string,
    private readonly offset = written?.range?.[0] ?? 0,
  ) {
    if (++source.values > MAX_VALUES) throw this.error(`The file has more than ${MAX_VALUES} values.`);
    this.node = written;
    if (!isAlias(written)) return;
    this.node = source.aliased.get(written) ?? (source.document && written.resolve(source.document));
    source.aliased.set(written, this.node);
    if (this.node) return;
    const text = `*${written.source}`;
    throw this.error(`YAML reads ${text} as a reference to an anchor.`, `Put it in quotes: '${text}'.`);
  }

  static parse(given: string, file: string): YamlValue {
    if (given.length > MAX_FILE_LENGTH)
      throw ruleError(file, `The file is longer than ${MAX_FILE_LENGTH} characters.`);
    const [text, lines] = [given.replace(/\r\n?/g, '\n'), new LineCounter()];
    const tooDeep = whereTooDeep(text);
    if (tooDeep !== undefined) {
      const place = `${file}:${text.slice(0, tooDeep).split('\n').length}`;
      throw ruleError(place, `Values are nested more than ${MAX_YAML_DEPTH} deep.`, QUOTING);
    }
    const documents = parseAllDocuments(text, {
      schema: 'failsafe',
      lineCounter: lines,
      prettyErrors: false,
    });
    const [document, second] = documents.filter(({ contents }) => !isBlank(contents ?? undefined));
    const source = { file, text, lines, document, aliased: new Map(), values: 0 };
    const at = (offset: number): YamlValue => new YamlValue(source, undefined, '', offset);

    const undecoded = text.indexOf('\ufffd');
    if (undecoded !== -1)
      throw at(undecoded).error('The line is not valid UTF-8.', 'Save the file as UTF-8.');
    const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
    if (fault) {
      const line = text.split('\n')[lines.linePos(fault.pos[0]).line - 1]?.trim() ?? '';
      const remedy =
        fault.code === 'DUPLICATE_KEY'
          ? 'Keep one of the two, or join them.'
          : (pastedRemedy(line) ?? QUOTING);
      throw at(fault.pos[0]).error(`${quoted(line)} is not valid YAML: ${fault.message}.`, remedy);
    }
    if (second) throw at(second.range[0]).error('A second YAML document begins here.', 'Join the two.');
    return new YamlValue(source, document?.contents ?? undefined, 'The file');
  }

  get place(): string {
    return `${this.source.file}:${this.source.lines.linePos(this.offset).line}`;
  }

  get isText(): boolean {
    return isScalar(this.node);
  }

  error(message: string, remedy?: string): LedgerError {
    return ruleError(this.place, message, remedy);
  }

  text(): string {
    if (!isScalar(this.node) || isBlank(this.node))
      throw this.mismatch('text', 'If it is text, put it in single quotes.');
    const text = String(this.node.value);
    const remedy = this.node.type === 'PLAIN' && pastedRemedy(text);
    if (remedy) throw this.error(`${quoted(text)} has a character that only looks like YAML's own.`, remedy);
    return text;
  }

  /** Reads the text with a parser whose errors know nothing of the file. */
  located<Value>(parse: (text: string) => Value): Located<Value> {
    const text = this.text();
    try {
      return { value: parse(text), text, place: this.place };
    } catch (error) {
      throw error instanceof LedgerError ? this.error(error.message, error.remedy) : error;
    }
  }

  /** A single value counts as a list of one. */
  items(): YamlValue[] {
    if (!isSeq<Node>(this.node)) return isBlank(this.node) ? [] : [this];
    return this.node.items.map((item) => new YamlValue(this.source, item, `An item of ${this.label}`));
  }

  /** The keys and values of a mapping, with those that `<<` merges into it. */
  entries(depth = 0): [YamlValue, YamlValue][] {
    if (isBlank(this.node)) return [];
    if (!isMap<Node, Node | null>(this.node)) {
      throw this.mismatch('a mapping', 'Write name: value, with a space after the colon.');
    }
    if (depth > MAX_MERGE_DEPTH) throw this.error(`${MERGE_KEY} merges a mapping into itself.`);
    const written = this.node.items.map(({ key, value }): [YamlValue, YamlValue] => {
      const name = new YamlValue(this.source, key, 'A name');
      return [
        name,
        new YamlValue(this.source, value ?? undefined, name.text(), value?.range?.[0] ?? name.offset),
      ];
    });
    const own = written.filter(([name]) => name.text() !== MERGE_KEY);
    const merged = written
      .filter(([name]) => name.text() === MERGE_KEY)
      .flatMap(([, value]) => value.items().reverse())
      .flatMap((item) => item.entries(depth + 1));
    return [...new Map([...merged, ...own].map((entry) => [entry[0].text(), entry])).values()];
  }

  /** A mapping that may have only these names. */
  settings<Name extends string>(names: readonly Name[]): Partial<Record<Name, YamlValue>> {
    const found = this.entries().map(([name, value]) => [name.oneOf(names, 'a setting here'), value]);
    return Object.fromEntries(found) as Partial<Record<Name, YamlValue>>;
  }

  oneOf<Word extends string>(words: readonly Word[], noun: string): Word {
    const text = this.text();
    const word = words.find((candidate) => candidate === text);
    if (word !== undefined) return word;
    const remedy = /:\S/.test(text)
      ? 'Put a space after the colon.'
      : didYouMean(text.toLowerCase(), words, `Use one of: ${words.join(', ')}.`);
    throw this.error(`${quoted(text)} is not ${noun}.`, remedy);
  }

  private mismatch(wanted: string, remedy: string): LedgerError {
    if (isBlank(this.node))
      return this.error(
        `${this.label} has no value.`,
        'Give it one, or remove it. A value that begins with # needs quotes.',
      );
    const [start, end] = this.node?.range ?? [];
    const [written = ''] = this.source.text.slice(start, end).split('\n');
    return this.error(`${this.label} must be ${wanted}, and is ${quoted(written)}.`, remedy);
  }
}

/** Web pages and word processors put in characters that YAML takes as part of a value. */
function pastedRemedy(text: string): string | undefined {
  if (text.includes('\u00a0')) return 'Replace the non-breaking space with an ordinary one.';
  return /^[“‘].*[”’]$/.test(text) ? 'Replace the typographic quotes with straight ones.' : undefined;
}

/** Nothing is written, or YAML's null. */
function isBlank(node: Node | undefined): boolean {
  return !node || (isScalar(node) && node.type === 'PLAIN' && ['', '~', 'null'].includes(String(node.value)));
}
