import type { Terminal } from '../settings.js';

const DELAY_MS = 50;

/** Gathers output for a moment: a write for each line wakes the reader as often as the engine calls a provider. */
export class BatchedOutput implements Pick<Terminal, 'out' | 'err'> {
  private pending = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly terminal: Pick<Terminal, 'out' | 'err'>) {}

  out(text: string): void {
    this.pending += text;
    this.timer ??= setTimeout(this.flush, DELAY_MS);
  }

  err(text: string): void {
    this.flush();
    this.terminal.err(text);
  }

  /** The engine waits for an answer. */
  readonly prompt = (text: string): void => {
    this.out(text);
    this.flush();
  };

  readonly flush = (): void => {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.pending !== '') this.terminal.out(this.pending);
    this.pending = '';
  };
}
