import { createHash } from 'node:crypto';
import { deposedKey, type DraftObject } from '#terraform';

/** The engine would draw the key at random. This one is derived, so that folding twice gives the same state. */
export function derivedDeposedKey(address: string, others: readonly DraftObject[]): string {
  return createHash('sha256')
    .update(`${address} ${others.map(deposedKey).join()}`)
    .digest('hex')
    .slice(0, 8);
}
