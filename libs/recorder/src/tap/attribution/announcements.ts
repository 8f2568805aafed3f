import { ioTurn, within } from '../waits.js';

/**
 * The engine prints a line with an address just before it calls the provider. This pairs those lines
 * with the calls of one pool: calls that nothing else tells apart.
 */
export class Announcements {
  private unclaimed: string[] = [];
  /** Calls whose line is among the unclaimed, without our knowing which it is. */
  private anonymous = 0;
  private onLine: (() => void) | undefined;
  private isCountLost = false;

  add(address: string): void {
    this.unclaimed.push(address);
    this.onLine?.();
  }

  /** The address of a call that has just arrived, if only one line can be its own. No line may be late. */
  async claim(): Promise<string | undefined> {
    await ioTurn();
    const address = this.unclaimed.length === 1 && this.anonymous === 0 ? this.unclaimed[0] : undefined;
    this.anonymous += 1;
    if (this.anonymous >= this.unclaimed.length) [this.unclaimed, this.anonymous] = [[], 0];
    return address;
  }

  /**
   * The same where lines may be late, for calls that come one at a time: the next line is this call's,
   * as long as each earlier call has had its own.
   */
  async claimNext(timeoutMs: number, stop: AbortSignal): Promise<string | undefined> {
    if (this.unclaimed.length === 0 && !this.isCountLost)
      await within(new Promise<void>((resolve) => (this.onLine = resolve)), timeoutMs, stop);
    this.isCountLost ||= this.unclaimed.length !== 1;
    return this.isCountLost ? undefined : this.unclaimed.pop();
  }

  /** An expected call did not arrive in time, so later lines can no longer be paired by counting. */
  loseCount(): void {
    this.isCountLost = true;
  }
}
