import { stripVTControlCharacters } from 'node:util';
import type { Diagnostic } from '#recording';
import { readMessage } from './messages.js';
import { WARNING_START } from './printed-diagnostics.js';

const ADVICE_START = /^Saved the plan to:/;
/** It ends with the quoted name of the file. */
const ADVICE_END = /\/plan"$/;
/** How many of its kind a warning stands for, which differs between a plan and its apply. */
const COUNT = / ?\(and \w+ more( similar warnings? elsewhere)?\)$/;
/** Past this, the apply may print a warning a second time. */
const MAX_KEPT_LINES = 100_000;

const withoutCount = (line: string): string => line.replace(COUNT, '').trim();

/** Shows a plan's standard output, but for the advice to apply our temporary file. */
export class PlanOutput {
  /** Those of a `-json` stream. */
  readonly diagnostics: Diagnostic[] = [];
  /** From the first warning on, since without colours nothing marks a warning's end. */
  private readonly kept = new Set<string>();
  private isInAdvice = false;

  constructor(
    private readonly print: (text: string) => void,
    /** Takes the place of the engine's advice. */
    private readonly advice: string,
  ) {}

  readonly addLine = (line: string): void => {
    const message = line.startsWith('{') ? readMessage(line) : undefined;
    const text = stripVTControlCharacters(line);
    if (message?.diagnostic) {
      this.diagnostics.push(message.diagnostic);
      this.keep(JSON.stringify(message.diagnostic));
    } else if (!message && (this.kept.size > 0 || WARNING_START.test(text))) this.keep(text);

    if (this.isInAdvice) this.isInAdvice = !ADVICE_END.test(text);
    else {
      this.isInAdvice = ADVICE_START.test(text);
      this.print(this.isInAdvice ? this.advice : `${line}\n`);
    }
  };

  /** Takes a warning's text without its colours, or its JSON. */
  hasWarned(warning: string): boolean {
    return warning.split('\n').every((line) => this.kept.has(withoutCount(line)));
  }

  private keep(line: string): void {
    if (this.kept.size < MAX_KEPT_LINES) this.kept.add(withoutCount(line));
  }
}
