import { isJsonObject, LedgerError, parseJson, stringifyJson, type JsonValue } from '#core';
import { isValidJson } from '../json-cursor.js';
import { JsonContainer, type Child } from '../json-splice.js';
import { hclTokens, type HclToken } from './hcl-tokens.js';

export interface TextRange {
  start: number;
  end: number;
}

/** The shape of a configuration file, with expressions left as tokens. Nothing is evaluated. */
export interface OutlineBlock {
  readonly type: string;
  readonly labels: readonly string[];
  readonly attributes: Map<string, readonly HclToken[]>;
  readonly blocks: OutlineBlock[];
  /** From its type to its closing brace. In JSON this is the member that holds it, and perhaps others like it. */
  readonly whole: TextRange;
  /** What stands between its braces. */
  readonly body: TextRange;
}

const MAX_BLOCK_DEPTH = 500;
/** JSON may give a list of blocks, and a list of objects for each one's body. */
const MAX_JSON_LIST_DEPTH = 2;
const OPENING = new Set(['(', '[', '{']);
const CLOSING = new Set([')', ']', '}']);

/** JSON does not show which keys are blocks, so these are the ones that are read as such, with their labels. */
const JSON_BLOCKS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  '': {
    resource: 2,
    data: 2,
    ephemeral: 2,
    action: 2,
    module: 1,
    output: 1,
    provider: 1,
    variable: 1,
    import: 0,
    locals: 0,
    removed: 0,
    terraform: 0,
  },
  resource: { lifecycle: 0, provisioner: 1 },
  removed: { provisioner: 1 },
  terraform: { required_providers: 0, backend: 1, cloud: 0, encryption: 0 },
  encryption: { key_provider: 2, state: 0 },
};
/** In JSON, the strings of these attributes are expressions and not templates. */
const JSON_EXPRESSIONS = new Set(['depends_on', 'ignore_changes', 'provider', 'replace_triggered_by']);

export function isSymbol(token: HclToken | undefined, text: string): boolean {
  return token?.kind === 'symbol' && token.text === text;
}

export function isConfigurationFile(name: string): boolean {
  return /\.(tf|tofu)(\.json)?$/.test(name);
}

function newBlock(type: string, labels: readonly string[], whole: TextRange, body: TextRange): OutlineBlock {
  return { type, labels, attributes: new Map(), blocks: [], whole, body };
}

/** `type` is that of the block whose body the text is; a whole file has none. */
export function outlineOf(fileName: string, source: string, type = ''): OutlineBlock {
  const all = (): TextRange => ({ start: 0, end: source.length });
  const root = newBlock(type, [], all(), all());
  if (fileName.endsWith('.json')) new JsonOutline(source).readFile(root);
  else readNative(root, hclTokens(source));
  return root;
}

/** Spares reading a file that cannot hold the word, and gives an empty outline for it. An escape could spell it. */
export function outlineIfItHas(word: string, fileName: string, source: string): OutlineBlock {
  return source.includes(word) || source.includes('\\u') ? outlineOf(fileName, source) : outlineOf('', '');
}

/** The blocks at the end of a path of block types, such as `terraform`, `backend`. */
export function blocksAt(outer: OutlineBlock, ...types: string[]): OutlineBlock[] {
  return types.reduce(
    (found, type) => found.flatMap(({ blocks }) => blocks.filter((block) => block.type === type)),
    [outer],
  );
}

/** False where a quote, a heredoc or a bracket is left open, so that the outline may lack blocks. */
export function isWellFormed(fileName: string, source: string): boolean {
  if (fileName.endsWith('.json')) return isValidJson(Buffer.from(source), MAX_BLOCK_DEPTH);
  return hclTokens(source).reduce((depth, token) => depth + depthChange(token), 0) === 0;
}

/** The source with `filler` in place of each range. Every other line keeps its number. */
export function blanked(source: string, ranges: readonly TextRange[], filler = ''): string {
  const parts: string[] = [];
  let copied = 0;
  for (const { start, end } of new Set(ranges)) {
    parts.push(source.slice(copied, start), filler, source.slice(start, end).replace(/[^\n]/g, ''));
    copied = end;
  }
  return parts.join('') + source.slice(copied);
}

function tooDeep(what: string, limit: number): LedgerError {
  const message = `The configuration nests ${what} more than ${limit} deep.`;
  return new LedgerError('invalid', 'configuration_too_deep', message);
}

function depthChange({ kind, text }: HclToken): number {
  return kind === 'symbol' ? Number(OPENING.has(text)) - Number(CLOSING.has(text)) : 0;
}

function readNative(root: OutlineBlock, tokens: readonly HclToken[]): void {
  const open: OutlineBlock[] = [];
  let heading: HclToken[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index] as HclToken;
    const current = open.at(-1) ?? root;
    if (token.kind === 'name' || token.kind === 'string') {
      heading.push(token);
      continue;
    }
    const [name = '', ...labels] = heading.map(({ text }) => text);
    const start = heading[0]?.offset ?? token.offset;
    heading = [];
    if (isSymbol(token, '=')) {
      const end = endOfExpression(tokens, index + 1);
      current.attributes.set(name, tokens.slice(index + 1, end));
      index = end - 1;
    } else if (isSymbol(token, '{')) {
      // A block that is never closed reaches to the end of the file.
      const { end } = root.body;
      const block = newBlock(name, labels, { start, end }, { start: token.offset + 1, end });
      current.blocks.push(block);
      if (open.push(block) > MAX_BLOCK_DEPTH) throw tooDeep('blocks', MAX_BLOCK_DEPTH);
    } else if (isSymbol(token, '}') && open.pop()) {
      [current.body.end, current.whole.end] = [token.offset, token.offset + 1];
    }
  }
}

function endOfExpression(tokens: readonly HclToken[], start: number): number {
  let depth = 0;
  for (let index = start; index < tokens.length; index++) {
    const token = tokens[index] as HclToken;
    depth += depthChange(token);
    if (depth < 0 || (depth === 0 && token.kind === 'newline')) return index;
  }
  return tokens.length;
}

/** Works on the text, because the engine reads every repeat of a key and a parsed value has only the last. */
class JsonOutline {
  /** One byte for each character, so that offsets are those of the source. */
  private readonly bytes: Buffer;

  constructor(private readonly source: string) {
    // Refuses what is not JSON.
    parseJson(source);
    this.bytes = Buffer.from(source.replace(/[\u0080-\uffff]/g, '_'), 'latin1');
  }

  readFile(root: OutlineBlock): void {
    for (const object of this.objectsAt(0)) this.readBody(root, object);
  }

  private readBody(block: OutlineBlock, object: JsonContainer): OutlineBlock {
    const nested = JSON_BLOCKS[block.type] ?? {};
    for (const member of object.children) {
      const name = this.keyOf(member);
      const labelCount = Object.hasOwn(nested, name) ? nested[name] : undefined;
      if (labelCount !== undefined) {
        for (const inner of this.blocksIn(member, name, labelCount)) block.blocks.push(inner);
      } else if (name !== '//') {
        const value = parseJson(this.source.slice(member.valueStart, member.end));
        block.attributes.set(name, jsonTokens(value, JSON_EXPRESSIONS.has(name)));
      }
    }
    return block;
  }

  private blocksIn(member: Child, type: string, labelCount: number): OutlineBlock[] {
    const below = (offset: number, labels: string[]): OutlineBlock[] =>
      this.objectsAt(offset).flatMap((object) =>
        labels.length === labelCount
          ? this.readBody(
              newBlock(type, labels, member, { start: object.start + 1, end: object.end - 1 }),
              object,
            )
          : object.children.flatMap((child) => below(child.valueStart, [...labels, this.keyOf(child)])),
      );
    return below(member.valueStart, []);
  }

  private objectsAt(offset: number, listDepth = 0): JsonContainer[] {
    const value = new JsonContainer(this.bytes, offset);
    if (value.isObject) return [value];
    if (value.children.length > 0 && listDepth === MAX_JSON_LIST_DEPTH)
      throw tooDeep('lists of blocks', listDepth);
    return value.children.flatMap(({ start }) => this.objectsAt(start, listDepth + 1));
  }

  private keyOf({ start, valueStart }: Child): string {
    return JSON.parse(this.source.slice(start, this.source.lastIndexOf(':', valueStart))) as string;
  }
}

function jsonTokens(value: JsonValue, isExpression: boolean): HclToken[] {
  if (typeof value === 'string') {
    if (isExpression) return hclTokens(`(${value})`);
    if (!/[$%]\{/.test(value)) return [{ kind: 'string', text: value, offset: 0 }];
    return hclTokens(`<<END-OF-JSON-STRING\n${value}\nEND-OF-JSON-STRING`);
  }
  const items = Array.isArray(value) ? value : isJsonObject(value) && Object.entries(value).flat();
  if (items) return items.flatMap((item) => jsonTokens(item, isExpression));
  return value === null ? [] : hclTokens(stringifyJson(value));
}

/** The names along each traversal in an expression: `module.a["k"].out` gives module, a, out. */
export function traversalsIn(expression: readonly HclToken[]): string[][] {
  // Inside brackets a line may end anywhere.
  const tokens = expression.filter(({ kind }) => kind !== 'newline');
  const traversals: string[][] = [];
  tokens.forEach((token, start) => {
    if (token.kind !== 'name' || isSymbol(tokens[start - 1], '.')) return;
    const names = [token.text];
    for (let at = start + 1; ;) {
      const next = tokens[at + 1];
      const isLiteral = next?.kind === 'string' || next?.kind === 'number';
      if (isSymbol(tokens[at], '.') && (next?.kind === 'name' || isLiteral)) {
        if (!isLiteral) names.push(next.text);
        at += 2;
      } else if (isSymbol(tokens[at], '[') && isLiteral && isSymbol(tokens[at + 2], ']')) at += 3;
      else break;
    }
    if (names.length > 1) traversals.push(names);
  });
  return traversals;
}
