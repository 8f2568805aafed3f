import { stripVTControlCharacters } from 'node:util';
import type { BatchedOutput } from '../engine/batched-output.js';
import { readMessage } from '../engine/messages.js';
import { refreshedIn } from '../engine/progress-lines.js';

/** In characters. Only the engine's debug log comes near it. */
const MAX_HELD = 64 * 1024 * 1024;
/** Whoever waits for a lock must be told so at once. */
const LOCK_NOTICE = /^Acquiring state lock\./;

function refreshedBy(text: string): string | undefined {
  if (!text.startsWith('{')) return refreshedIn(stripVTControlCharacters(text).trimEnd());
  const message = readMessage(text);
  return message?.type.startsWith('refresh_') ? message.hook?.resource?.addr : undefined;
}

/** Holds what the engine prints in one pass, until it is known whether that plan stands. */
export class HeldOutput implements Pick<BatchedOutput, 'out' | 'err' | 'prompt' | 'flush'> {
  private held: { readonly stream: 'out' | 'err'; readonly text: string }[] = [];
  private length = 0;

  constructor(
    private readonly terminal: BatchedOutput,
    /** In a later pass the questions were shown before, and are answered for the user. */
    private readonly isFirst: boolean,
  ) {}

  /** Whether there was too much to hold, so that the user has seen this pass. */
  get hasOverflowed(): boolean {
    return this.length > MAX_HELD;
  }

  out(text: string): void {
    if (LOCK_NOTICE.test(text)) this.terminal.out(text);
    else this.hold('out', text);
  }

  err(text: string): void {
    this.hold('err', text);
  }

  /** Takes no text for a question, whose prompt is shown by whoever reads the answer. */
  readonly prompt = (text: string): void => {
    if (text !== '') this.hold('out', text);
    else if (this.isFirst) this.release();
    else this.held = [];
  };

  readonly flush = (): void => this.terminal.flush();

  /** The engine says that it refreshes every object. Those lines are left out for the unread ones. */
  release(unread: ReadonlySet<string> = new Set()): void {
    for (const { stream, text } of this.held.splice(0))
      if (unread.size === 0 || !unread.has(refreshedBy(text) ?? '')) this.terminal[stream](text);
    this.terminal.flush();
  }

  releaseErrors(): void {
    this.held = this.held.filter(({ stream }) => stream === 'err');
    this.release();
  }

  private hold(stream: 'out' | 'err', text: string): void {
    this.held.push({ stream, text });
    this.length += text.length;
    if (this.hasOverflowed) this.release();
  }
}
