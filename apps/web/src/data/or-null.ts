import { LedgerError } from '#client';

/** For what may well not exist. */
export async function orNull<Found>(request: Promise<Found>): Promise<Found | null> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof LedgerError && error.kind === 'not-found') return null;
    throw error;
  }
}
