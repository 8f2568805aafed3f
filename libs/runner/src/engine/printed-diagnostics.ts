import { stripVTControlCharacters } from 'node:util';
import type { Diagnostic } from '#api';

const MAX_DIAGNOSTICS = 1000;
const MAX_LINES_EACH = 200;
const HEADING = /^(Error|Warning): (.*)/;
/** The place, the quoted source and the values beneath it, which may be secrets. */
const SOURCE = /^ {2}(with .+,|on .+ line \d+.*)(\n.+)*/gm;
const LOG_LINE = /^(\d{4}-\d\d-\d\dT\S+ \[[A-Z]+\]|\{"@)/;

function diagnosticOf([heading = '', ...lines]: readonly string[]): Diagnostic {
  const [, severity, summary = ''] = HEADING.exec(heading) ?? [];
  const body = lines.join('\n');
  const paragraphs = body
    .replace(SOURCE, '')
    .trim()
    .split(/\n{2,}/);
  return {
    severity: severity === 'Warning' ? 'warning' : 'error',
    summary,
    detail: paragraphs.map((text) => text.replace(/\n(?=\S)/g, ' ')).join('\n\n') || undefined,
    address: /^ {2}with (.+),$/m.exec(body)?.[1],
  };
}

/** Reads back the diagnostics that the engine prints for people, which a plan's errors come as. */
export class PrintedDiagnostics {
  private readonly blocks: string[][] = [];
  private current: string[] | undefined;

  readonly addLine = (printed: string): void => {
    const line = stripVTControlCharacters(printed).replace(/^│ ?/, '').trimEnd();
    if (line === '╵' || LOG_LINE.test(line)) this.current = undefined;
    else if (HEADING.test(line)) this.open(line);
    else if (this.current && this.current.length < MAX_LINES_EACH) this.current.push(line);
  };

  get diagnostics(): Diagnostic[] {
    return this.blocks.map(diagnosticOf);
  }

  private open(heading: string): void {
    this.current = [heading];
    if (this.blocks.length < MAX_DIAGNOSTICS) this.blocks.push(this.current);
  }
}
