import { createHash } from 'node:crypto';

/** Derived from the name, so that finding a state's streams and keys needs no registry. */
export function stateIdOf(name: string): string {
  return createHash('sha256').update(name).digest('hex').slice(0, 32);
}
