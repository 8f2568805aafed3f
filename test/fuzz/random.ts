import { createHash } from 'node:crypto';

/** Choices that follow from a label alone, so that any input can be made again without those before it. */
export class Random {
  private block = Buffer.alloc(0);
  private offset = 0;

  constructor(private readonly label: string) {}

  below(limit: number): number {
    if (this.offset === this.block.length) {
      this.block = createHash('sha512').update(this.label).update(this.block).digest();
      this.offset = 0;
    }
    this.offset += 4;
    return Math.floor((this.block.readUInt32BE(this.offset - 4) / 2 ** 32) * limit);
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  /** From 1 to `limit`, with every order of magnitude as likely as any other. */
  size(limit: number): number {
    return Math.max(1, Math.round(limit ** (this.below(1001) / 1000)));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }
}
