import { stripVTControlCharacters } from 'node:util';
import type { Diagnostic } from '#recording';
import { readDiagnostics } from '#terraform';
import type { Interceptor } from '../../tap/call.js';

/** In a box, without colours, or as the list of `-compact-warnings`. */
export const WARNING_START = /^(╷$|Warning: |Warnings:$)/;

const MAX_DIAGNOSTICS = 1000;
const MAX_LINES_EACH = 200;
const HEADING = /^(Error|Warning): (.*)/;
/** The place, the quoted source and the values beneath it, which may be secrets. */
const SOURCE = /^ {2}(with .+,|on .+ line \d+.*)(\n.+)*/m;
/** A provider's text may name a line of something too, but only the engine goes on to quote the source. */
const LOCATION = /^ {2}on (.+?) line (\d{1,9})(?:, in (.+))?:\n +(?:\d+:|\(source code not available\))/m;
const LOG_LINE = /^(\d{4}-\d\d-\d\dT\S+ \[[A-Z]+\]|\{"@)/;
/** The engine breaks a detail's lines before column 78, and a box takes a few of those. */
const WRAP_COLUMN = 74;
/** The only error without a source location that the engine prints after those that have one. */
const UNLOCK_FAILED = 'Error: Error releasing the state lock';

/** Equal for a diagnostic however the engine has broken its lines. */
export function wordsOf({ summary, detail = '' }: Diagnostic): string {
  return `${summary} ${detail}`.replace(/\s+/g, ' ').trim();
}

/** Joins each line to the one before, if its first word would not have fitted there. */
function unwrapped(text: string): string {
  return text
    .split('\n')
    .map((line, index, lines) => {
      const [before = '', word = ''] = [lines[index - 1], /^\S+/.exec(line)?.[0]];
      const isWrapped = /^\S/.test(before) && word !== '' && before.length + word.length >= WRAP_COLUMN;
      return (isWrapped ? ' ' : '\n') + line;
    })
    .join('')
    .trim();
}

function diagnosticOf(lines: readonly string[]): Diagnostic {
  const text = lines.join('\n');
  const summaryEnd = (SOURCE.exec(text) ?? /\n\n|$/.exec(text))?.index;
  const body = text.slice(summaryEnd);
  const [, file, line, block] = LOCATION.exec(body) ?? [];
  return {
    severity: text.startsWith('Warning') ? 'warning' : 'error',
    summary: text.slice(text.indexOf(' ') + 1, summaryEnd).trim(),
    detail: unwrapped(body.replace(new RegExp(SOURCE, 'gm'), '')) || undefined,
    address: /^ {2}with (.+),$/m.exec(body)?.[1],
    location: file === undefined ? undefined : { file, line: Number(line), block },
  };
}

const unboxed = (line: string): string => line.replace(/^│ ?/, '').trimEnd();
const hasSourceLocation = (lines: readonly string[]): boolean => lines.some((line) => SOURCE.test(line));

/** Reads back the diagnostics that the engine prints for people. */
export class PrintedDiagnostics {
  private readonly blocks: string[][] = [];
  private readonly warnings: string[][] = [];
  private current: string[] | undefined;
  private isBoxed = false;
  private readonly fromProviders = new Map<string, Diagnostic>();

  readonly addLine = (printed: string): void => {
    const line = unboxed(stripVTControlCharacters(printed));
    this.isBoxed ||= line === '╷';
    if (line === '╵' || LOG_LINE.test(line)) this.current = undefined;
    else if (HEADING.test(line) && (!this.current || (!this.isBoxed && this.current.at(-1) === '')))
      this.open(line);
    else if (this.current && this.current.length < MAX_LINES_EACH) this.current.push(line);
    else if (this.current) this.current[MAX_LINES_EACH] = line && '…';
  };

  /** Keeps the providers' own text, which printing changes. A secret in it is found only as it was. */
  readonly intercept: Interceptor = async (call, next) => {
    const response = await next(call);
    for (const found of readDiagnostics(call.method, response))
      if (this.fromProviders.size < MAX_DIAGNOSTICS) this.fromProviders.set(wordsOf(found), found);
    return response;
  };

  /** Takes a whole warning from standard output, without its colours. */
  addWarning(text: string): void {
    const blocks = text.startsWith('Warnings:')
      ? [...text.matchAll(/^- (.+)$/gm)].map(([, summary]) => [`Warning: ${summary}`])
      : [
          text
            .split('\n')
            .filter((line) => line !== '╷' && line !== '╵')
            .map(unboxed),
        ];
    this.warnings.push(...blocks.slice(0, MAX_DIAGNOSTICS - this.warnings.length));
  }

  get diagnostics(): Diagnostic[] {
    return [...this.warnings, ...this.joinedBlocks()].map(diagnosticOf).map((printed) => {
      const { summary, detail } = this.fromProviders.get(wordsOf(printed)) ?? printed;
      return { ...printed, summary, detail: detail || undefined };
    });
  }

  /**
   * Without boxes, an error that a script printed after an empty line looks like one of the engine's. But the engine prints
   * those without a source location first.
   */
  private joinedBlocks(): string[][] {
    const joined: string[][] = [];
    for (const block of this.blocks) {
      const last = joined.at(-1);
      const isQuoted = !this.isBoxed && !hasSourceLocation(block) && block[0] !== UNLOCK_FAILED;
      if (isQuoted && last?.at(-1) === '' && hasSourceLocation(last)) last.push(...block);
      else joined.push([...block]);
    }
    return joined;
  }

  private open(heading: string): void {
    this.current = [heading];
    if (this.blocks.length < MAX_DIAGNOSTICS) this.blocks.push(this.current);
  }
}
