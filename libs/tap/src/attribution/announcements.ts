import { ioTurn } from '../waits.js';

/**
 * The engine prints `apply_start` with an address just before it calls the provider. This pairs those lines
 * with the calls of one pool: calls that nothing else tells apart.
 */
export class Announcements {
  private unclaimed: string[] = [];
  /** Calls whose line is among the unclaimed, without our knowing which it is. */
  private anonymous = 0;

  add(address: string): void {
    this.unclaimed.push(address);
  }

  /** The address of a call that has just arrived, if only one line can be its own. */
  async claim(): Promise<string | undefined> {
    await ioTurn();
    const address = this.unclaimed.length === 1 && this.anonymous === 0 ? this.unclaimed[0] : undefined;
    this.anonymous += 1;
    if (this.anonymous >= this.unclaimed.length) [this.unclaimed, this.anonymous] = [[], 0];
    return address;
  }
}
