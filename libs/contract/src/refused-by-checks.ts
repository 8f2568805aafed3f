import { LedgerError } from '#core';

export function refusedByChecks(checks: readonly string[], run = 'ID'): LedgerError {
  const names = `${checks.length === 1 ? 'check' : 'checks'} ${checks.join(', ')}`;
  return new LedgerError(
    'conflict',
    'refused_by_check',
    `Nothing was applied, because of the blocking ${names}.`,
    {
      remedy: `See why with "tfledger checks --run ${run.slice(0, 8)}". Change the configuration, or ask an admin to change the check.`,
    },
  );
}
