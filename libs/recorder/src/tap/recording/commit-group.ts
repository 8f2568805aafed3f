import { setImmediate } from 'node:timers/promises';
import { within } from '../waits.js';

/** The engine makes ten calls at a time. Holding back at most seven keeps it busy. */
const MAX_SIZE = 7;
const MAX_LINGER_MS = 25;

/**
 * A commit costs the server about the same whatever it holds, and a busy engine's calls arrive one by one.
 * So a commit waits briefly for as many calls as were waiting last time. Calls that come alone never wait.
 */
export class CommitGroup {
  private expected = 1;
  private waiting = 0;
  private onFull: (() => void) | undefined;

  /** Counts a call that waits for the next commit. */
  join(): void {
    if (++this.waiting >= this.expected) this.onFull?.();
  }

  async commit<T>(send: () => Promise<T>): Promise<T> {
    await setImmediate();
    if (this.waiting > 0 && this.waiting < this.expected) {
      await within(new Promise<void>((resolve) => (this.onFull = resolve)), MAX_LINGER_MS);
    }
    const size = this.waiting;
    this.waiting = 0;
    const result = await send();
    if (size > 0) this.expected = Math.min(size + this.waiting, MAX_SIZE);
    return result;
  }
}
