import { LedgerError } from '#core';

export function refusedByChecks(checks: readonly string[], run?: string): LedgerError {
  const names = `${checks.length === 1 ? 'check' : 'checks'} ${checks.join(', ')}`;
  return new LedgerError(
    'conflict',
    'refused_by_check',
    `Nothing was applied, because of the blocking ${names}.`,
    {
      remedy: `See why with "tfledger ${run ? `checks --run ${run.slice(0, 8)}` : 'plan'}". Change the configuration, or ask an admin to change the check.`,
    },
  );
}
