import { isJsonObject, LedgerError, parseJson, type JsonValue } from '#core';
import { hclTokens, type HclToken } from './hcl-tokens.js';

/** The shape of a configuration file, with expressions left as tokens. Nothing is evaluated. */
export interface OutlineBlock {
  readonly type: string;
  readonly labels: readonly string[];
  readonly attributes: Map<string, readonly HclToken[]>;
  readonly blocks: OutlineBlock[];
  /** The offsets between its braces, in a file of the native syntax. */
  readonly body: { start: number; end: number };
}

const MAX_BLOCK_DEPTH = 500;
const OPENING = new Set(['(', '[', '{']);
const CLOSING = new Set([')', ']', '}']);

/** JSON does not show which keys are blocks, so these are the ones that are read as such, with their labels. */
const JSON_BLOCKS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  '': {
    resource: 2,
    data: 2,
    ephemeral: 2,
    module: 1,
    output: 1,
    provider: 1,
    variable: 1,
    locals: 0,
    terraform: 0,
  },
  resource: { lifecycle: 0, provisioner: 1 },
  terraform: { required_providers: 0 },
};
/** In JSON, the strings of these attributes are expressions and not templates. */
const JSON_EXPRESSIONS = new Set(['depends_on', 'provider', 'replace_triggered_by']);

function newBlock(type: string, labels: readonly string[], start = 0): OutlineBlock {
  return { type, labels, attributes: new Map(), blocks: [], body: { start, end: start } };
}

export function isSymbol(token: HclToken | undefined, text: string): boolean {
  return token?.kind === 'symbol' && token.text === text;
}

export function isConfigurationFile(name: string): boolean {
  return /\.(tf|tofu)(\.json)?$/.test(name);
}

export function outlineOf(fileName: string, source: string): OutlineBlock {
  return fileName.endsWith('.json') ? jsonBlock('', [], parseJson(source)) : nativeOutline(hclTokens(source));
}

function tooDeep(): LedgerError {
  const message = `The configuration nests blocks more than ${MAX_BLOCK_DEPTH} deep.`;
  return new LedgerError('invalid', 'configuration_too_deep', message);
}

function nativeOutline(tokens: readonly HclToken[]): OutlineBlock {
  const root = newBlock('', []);
  const open: OutlineBlock[] = [];
  let heading: string[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index] as HclToken;
    const current = open.at(-1) ?? root;
    if (token.kind === 'name' || token.kind === 'string') {
      heading.push(token.text);
      continue;
    }
    const [name = '', ...labels] = heading;
    heading = [];
    if (isSymbol(token, '=')) {
      const end = endOfExpression(tokens, index + 1);
      current.attributes.set(name, tokens.slice(index + 1, end));
      index = end - 1;
    } else if (isSymbol(token, '{')) {
      const block = newBlock(name, labels, token.offset + 1);
      current.blocks.push(block);
      if (open.push(block) > MAX_BLOCK_DEPTH) throw tooDeep();
    } else if (isSymbol(token, '}')) {
      current.body.end = token.offset;
      open.pop();
    }
  }
  return root;
}

function endOfExpression(tokens: readonly HclToken[], start: number): number {
  let depth = 0;
  for (let index = start; index < tokens.length; index++) {
    const { kind, text } = tokens[index] as HclToken;
    if (kind === 'symbol' && OPENING.has(text)) depth++;
    if (kind === 'symbol' && CLOSING.has(text)) depth--;
    if (depth < 0 || (depth === 0 && kind === 'newline')) return index;
  }
  return tokens.length;
}

function jsonBlock(type: string, labels: readonly string[], body: JsonValue): OutlineBlock {
  const block = newBlock(type, labels);
  const nested = JSON_BLOCKS[type] ?? {};
  for (const [name, value] of jsonMembers(body)) {
    const labelCount = Object.hasOwn(nested, name) ? nested[name] : undefined;
    if (labelCount !== undefined) block.blocks.push(...jsonBlocks(name, [], labelCount, value));
    else block.attributes.set(name, jsonTokens(value, JSON_EXPRESSIONS.has(name)));
  }
  return block;
}

function jsonBlocks(type: string, labels: string[], labelCount: number, value: JsonValue): OutlineBlock[] {
  if (labels.length === labelCount) return [value].flat().map((body) => jsonBlock(type, labels, body));
  return jsonMembers(value).flatMap(([label, inner]) =>
    jsonBlocks(type, [...labels, label], labelCount, inner),
  );
}

function jsonMembers(value: JsonValue): [string, JsonValue][] {
  if (Array.isArray(value)) return value.flatMap(jsonMembers);
  return isJsonObject(value) ? Object.entries(value).filter(([name]) => name !== '//') : [];
}

function jsonTokens(value: JsonValue, isExpression: boolean): HclToken[] {
  if (typeof value === 'boolean') return hclTokens(String(value));
  if (typeof value === 'string') {
    if (isExpression) return hclTokens(`(${value})`);
    if (!/[$%]\{/.test(value)) return [{ kind: 'string', text: value, offset: 0 }];
    return hclTokens(`<<END-OF-JSON-STRING\n${value}\nEND-OF-JSON-STRING`);
  }
  const items = Array.isArray(value) ? value : isJsonObject(value) ? Object.entries(value).flat() : [];
  return items.flatMap((item) => jsonTokens(item, isExpression));
}

/** The names along each traversal in an expression: `module.a["k"].out` gives module, a, out. */
export function traversalsIn(tokens: readonly HclToken[]): string[][] {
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
