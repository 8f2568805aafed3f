export interface HclToken {
  /** A string with interpolations is a `(`, the tokens of its expressions, and a `)`. */
  readonly kind: 'name' | 'number' | 'string' | 'symbol' | 'newline';
  readonly text: string;
  readonly offset: number;
  /** Inside such a string: the source from the previous token to this one, which includes the literal text. */
  readonly literal?: string;
}

/** What the text being read lies inside: braces of code, a quoted string, or a heredoc. */
type Nesting = { readonly kind: 'braces' | 'quotes' } | { readonly kind: 'heredoc'; readonly marker: string };

const CODE =
  /[^\S\n]+|(?:#|\/\/)[^\n]*|\/\*[^]*?(?:\*\/|$)|<<-?(?<marker>[\p{ID_Continue}-]+)\r?\n|(?<name>[\p{ID_Start}_][\p{ID_Continue}-]*)|(?<number>\d+)|(?<other>[^])/uy;
const IN_QUOTES = /\\[^]|\$\$\{|%%\{|[$%]\{|"/g;
/** The engine trims a closing marker of Unicode's white space, which is not quite JavaScript's `\s`. */
const IN_HEREDOC =
  /\$\$\{|%%\{|[$%]\{|(?<=\n)[^\P{White_Space}\n]*(?<word>[\p{ID_Continue}-]+)[^\P{White_Space}\n]*(?=\n|$)/gu;

/** Splits the engine's native syntax. It never fails: the engine has already accepted the text. */
export function hclTokens(source: string): HclToken[] {
  return new Tokenizer(source).read();
}

class Tokenizer {
  private readonly tokens: HclToken[] = [];
  private readonly nesting: Nesting[] = [];
  private offset = 0;

  constructor(private readonly source: string) {}

  read(): HclToken[] {
    while (this.offset < this.source.length) {
      const inside = this.nesting.at(-1);
      if (inside === undefined || inside.kind === 'braces') this.readCode();
      else this.readTemplate(inside);
    }
    return this.tokens;
  }

  private readCode(): void {
    const start = (CODE.lastIndex = this.offset);
    const { marker, name, number, other } = CODE.exec(this.source)?.groups ?? {};
    this.offset = CODE.lastIndex;
    if (name !== undefined) this.emit('name', name, start);
    else if (number !== undefined) this.emit('number', number, start);
    else if (marker !== undefined) this.openTemplate({ kind: 'heredoc', marker }, start);
    else if (other === '"') this.openTemplate({ kind: 'quotes' }, start);
    else if (other !== undefined) {
      if (other === '{') this.nesting.push({ kind: 'braces' });
      if (other === '}') this.nesting.pop();
      this.emit(other === '\n' ? 'newline' : 'symbol', other, start);
    }
  }

  private openTemplate(template: Nesting, start: number): void {
    this.nesting.push(template);
    this.emit('symbol', '(', start);
  }

  private readTemplate(template: Nesting): void {
    const pattern = template.kind === 'heredoc' ? IN_HEREDOC : IN_QUOTES;
    const end = template.kind === 'heredoc' ? template.marker : '"';
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.source);
    this.offset = match ? pattern.lastIndex : this.source.length;
    if (match?.[0] === '${' || match?.[0] === '%{') {
      this.nesting.push({ kind: 'braces' });
      this.emitAfterLiteral('{', match.index);
    } else if (match && (match.groups?.word ?? match[0]) === end) {
      this.closeTemplate(match.index);
    }
  }

  private closeTemplate(end: number): void {
    this.nesting.pop();
    const last = this.tokens.at(-1);
    if (last?.kind !== 'symbol' || last.text !== '(') return this.emitAfterLiteral(')', end);
    this.tokens.pop();
    this.emit('string', this.source.slice(last.offset + 1, end), last.offset);
  }

  private emitAfterLiteral(text: string, offset: number): void {
    const literal = this.source.slice(this.tokens.at(-1)?.offset, offset);
    this.tokens.push({ kind: 'symbol', text, offset, literal });
  }

  private emit(kind: HclToken['kind'], text: string, offset: number): void {
    this.tokens.push({ kind, text, offset });
  }
}
