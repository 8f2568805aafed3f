import { LedgerError } from '#client';

/** Turns a not-found error into null. */
export async function orNull<Found>(request: Promise<Found>): Promise<Found | null> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof LedgerError && error.kind === 'not-found') return null;
    throw error;
  }
}
