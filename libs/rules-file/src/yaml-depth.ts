import { Lexer, Parser } from 'yaml';

export const MAX_YAML_DEPTH = 100;

/** The offset at which the text nests too deeply. Ask before parsing: the library recurses, and can abort Node. */
export function whereTooDeep(text: string): number | undefined {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_YAML_DEPTH) return parser.offset;
  }
  return undefined;
}
