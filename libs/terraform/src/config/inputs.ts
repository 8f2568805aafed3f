import type { HclToken } from './hcl-tokens.js';
import { isSymbol, traversalsIn } from './outline.js';

/** An attribute of a data source, which an expression reads. */
export interface DataInput {
  /** Without any keys. */
  readonly block: string;
  readonly path: readonly string[];
}

/** A file that an expression reads. */
export interface FileInput {
  /** The prefix of the module whose directory the path is relative to, such as `module.a.`. The root's is empty. */
  readonly module: string;
  readonly path: string;
}

export type Input = DataInput | FileInput;

const READS_FILE = /^(templatefile|file(|base64|md5|sha1|sha256|sha512|base64sha256|base64sha512))$/;
/** The tokens of `"${path.module}/…"`. */
const BESIDE_MODULE = /^\(\{path\.(module|root)\}\)$/;
const TEMPLATE_LENGTH = 7;

export function nameOfFile({ module, path }: FileInput): string {
  return `${module}path.module/${path}`;
}

function fileAt(prefix: string, tokens: readonly HclToken[], at: number): FileInput[] {
  const argument = tokens.slice(at + 2, at + 2 + TEMPLATE_LENGTH);
  const [first] = argument;
  if (first?.kind === 'string') return [{ module: '', path: first.text }];
  const [, base] = BESIDE_MODULE.exec(argument.map(({ text }) => text).join('')) ?? [];
  const path = argument.at(-1)?.literal?.slice('}/'.length).trimEnd();
  return base && path ? [{ module: base === 'module' ? prefix : '', path }] : [];
}

/** What an expression takes from outside the configuration, where that can be told without evaluating it. */
export function inputsIn(prefix: string, expression: readonly HclToken[]): Input[] {
  const tokens = expression.filter(({ kind }) => kind !== 'newline');
  const data = traversalsIn(tokens).filter((names) => names[0] === 'data' && names.length > 3);
  return [
    ...data.map((names) => ({ block: prefix + names.slice(0, 3).join('.'), path: names.slice(3) })),
    ...tokens.flatMap(({ kind, text }, at) =>
      kind === 'name' && READS_FILE.test(text) && isSymbol(tokens[at + 1], '(')
        ? fileAt(prefix, tokens, at)
        : [],
    ),
  ];
}
