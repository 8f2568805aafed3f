import { destination, pino, stdTimeFunctions, type Logger as Pino } from 'pino';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Lines beyond this are dropped: a stalled log collector must not stall a write. */
const MAX_PENDING_BYTES = 4 * 1024 * 1024;

/** JSON lines on standard error. Nothing that is logged may come from a state, a query string or a token. */
export class Logger {
  private readonly pino: Pino;

  constructor(level: LogLevel) {
    this.pino = pino(
      { level, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
      destination({ dest: 2, sync: false, maxLength: MAX_PENDING_BYTES }),
    );
  }

  log(level: LogLevel, message: string, fields: object = {}): void {
    this.pino[level](fields, message);
  }

  warn(message: string, fields: object = {}): void {
    this.log('warn', message, fields);
  }

  failure(message: string, error: unknown, fields: object = {}): void {
    const { name, stack = '' } =
      error instanceof Error ? error : new Error('Something that is not an Error was thrown');
    // JSON.parse quotes the text that it fails on.
    const lines =
      error instanceof SyntaxError ? stack.split('\n').filter((line) => /^ {4}at /.test(line)) : [stack];
    this.log('error', message, { ...fields, error: name, stack: lines.join('\n') });
  }
}
