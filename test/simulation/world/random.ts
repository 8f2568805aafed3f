import { createHash } from 'node:crypto';

/** A xorshift128 generator. Every choice of a simulation comes from one. */
export class Random {
  private readonly words: Uint32Array;

  constructor(seed: string) {
    const digest = createHash('sha256').update(seed).digest();
    this.words = Uint32Array.from([0, 4, 8, 12], (at) => digest.readUInt32LE(at));
  }

  below(limit: number): number {
    const { words } = this;
    const mixed = words[0]! ^ (words[0]! << 11);
    words.copyWithin(0, 1);
    words[3] = words[3]! ^ (words[3]! >>> 19) ^ mixed ^ (mixed >>> 8);
    return Math.floor((words[3] / 2 ** 32) * limit);
  }

  chance(probability: number): boolean {
    return this.below(1_000_000) < probability * 1_000_000;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  bytes(length: number): Buffer {
    return Buffer.alloc(length).map(() => this.below(256)) as Buffer;
  }

  uuid(): string {
    return this.bytes(16)
      .toString('hex')
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }
}
