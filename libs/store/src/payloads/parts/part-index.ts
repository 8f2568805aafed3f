import { hash } from 'node:crypto';
import type { Block } from './block.js';

/** Only the newest blocks are shared, so that a writer's work does not grow with the history. */
export const MAX_SHARED_BLOCKS = 256;

interface Place {
  readonly block: number;
  readonly index: number;
}

export function nameOf(part: Uint8Array): string {
  return hash('sha256', part, 'base64');
}

/** Where the parts of a state's newest blocks are, by name. It holds none of their bytes. */
export class PartIndex {
  /** The first block that has not been looked at. */
  next = 0;
  private readonly places = new Map<string, Place>();
  private readonly blocks = new Map<
    number,
    { readonly recordId: string; readonly names: readonly string[] }
  >();

  get size(): number {
    return this.places.size;
  }

  find(name: string): Place | undefined {
    return this.places.get(name);
  }

  /** The id of the record that the block was read from. */
  recordIdOf(block: number): string | undefined {
    return this.blocks.get(block)?.recordId;
  }

  add(block: number, recordId: string, parts: Block): void {
    const names = parts.map(nameOf);
    names.forEach((name, index) => {
      // Blocks arrive in any order, and the newest stays shared for longest.
      if (block > (this.places.get(name)?.block ?? -1)) this.places.set(name, { block, index });
    });
    this.blocks.set(block, { recordId, names });
  }

  countOf(block: number): number {
    return this.blocks.get(block)?.names.length ?? 0;
  }

  forgetBefore(first: number): void {
    for (const [block, { names }] of this.blocks) {
      if (block >= first) continue;
      for (const name of names) if (this.places.get(name)?.block === block) this.places.delete(name);
      this.blocks.delete(block);
    }
  }
}
