import type { LedgerClient } from '#client';
import { LedgerError } from '#core';
import type { Consumer } from './migration.js';

/** Those that read the state at its old location or, with `inLedger`, here. Undefined when that cannot be told. */
export async function consumersOf(
  { graph }: LedgerClient,
  state: string,
  { inLedger = false } = {},
): Promise<Consumer[] | undefined> {
  try {
    // A Terragrunt dependency asks the producer's own unit, and so follows its backend.
    return (await graph.links(state).all())
      .filter(({ via }) => via === undefined)
      .filter(({ producer, location }) => producer === state && (location === undefined) === inLedger)
      .map(({ consumer, address }) => ({ state: consumer, address }));
  } catch (error) {
    // The move itself has succeeded.
    if (error instanceof LedgerError) return undefined;
    throw error;
  }
}
