import { destination, pino, type Logger as Pino } from 'pino';

/** JSON lines on standard error. Nothing that is logged may come from a state, a query string or a token. */
export class Logger {
  private readonly pino: Pino = pino(
    { formatters: { level: (level) => ({ level }) } },
    destination({ dest: 2, sync: true }),
  );

  warn(message: string, fields: object = {}): void {
    this.pino.warn(fields, message);
  }

  failure(message: string, error: unknown, fields: object = {}): void {
    const { name, stack = '' } =
      error instanceof Error ? error : new Error('Something that is not an Error was thrown');
    // JSON.parse quotes the text that it fails on.
    const lines =
      error instanceof SyntaxError ? stack.split('\n').filter((line) => /^ {4}at /.test(line)) : [stack];
    this.pino.error({ ...fields, error: name, stack: lines.join('\n') }, message);
  }
}
