import { LedgerError } from '#core';

export function unrecoveredRun(id: string): LedgerError {
  const message = `Run ${id} has results that the state may not hold, so an apply could create them twice.`;
  return new LedgerError('conflict', 'unrecovered_run', message, {
    remedy: `Run: tfledger recover ${id} (or add --dismiss to give its results up).`,
  });
}
