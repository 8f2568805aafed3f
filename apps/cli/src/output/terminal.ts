import { LedgerError, messageOf, stringifyJson, type JsonValue } from '#core';

/** Escapes control characters and bidirectional overrides, so that text from a state cannot drive the terminal. */
export function plain(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function plainLines(lines: readonly string[]): string {
  return lines.map((line) => `${plain(line)}\n`).join('');
}

export function print(...lines: string[]): void {
  printLines(lines);
}

export function printLines(lines: readonly string[]): void {
  process.stdout.write(plainLines(lines));
}

/** For remarks that must stay out of piped output. */
export function remark(...lines: string[]): void {
  process.stderr.write(plainLines(lines));
}

export function printJson(value: unknown): void {
  printLines(stringifyJson(value, '  ').split('\n'));
}

/** Prints a result as JSON with `--json`, and otherwise as the lines that `render` gives. */
export function report<Result>(
  options: { readonly json?: boolean },
  result: Result,
  render: (result: Result) => readonly string[],
): void {
  if (options.json) printJson(result);
  else printLines(render(result));
}

export function printError(error: unknown): void {
  remark(...`Error: ${messageOf(error)}`.split('\n'));
  if (error instanceof LedgerError && error.remedy) remark(...error.remedy.split('\n'));
}

export function showValue(value: JsonValue | undefined): string {
  return value === undefined ? '(absent)' : stringifyJson(value);
}

export function showTime(time: string | undefined): string {
  return time === undefined ? '' : `${time.slice(0, 19)}Z`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
