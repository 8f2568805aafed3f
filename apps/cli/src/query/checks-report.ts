import type { LedgerClient } from '#client';
import type { CheckStatus, Violation, ViolationsQuery } from '#contract';
import { table } from '../output/table.js';
import { counted, remark, showTime } from '../output/terminal.js';

/** Each round takes some seconds, so this is hours. */
const MAX_ROUNDS = 2000;

/** The server works on pending states while it is asked, so this asks until there are none. */
export async function settledChecks(
  client: LedgerClient,
  { check, scope, state }: ViolationsQuery,
): Promise<CheckStatus[]> {
  for (let round = 1; ; round++) {
    const checks = (await client.checks.list({ scope, state }).all()).filter(
      ({ name }) => name === (check ?? name),
    );
    const pending = Math.max(0, ...checks.map((one) => one.pending));
    if (pending === 0 || round === MAX_ROUNDS) return checks;
    remark(`Checking: ${counted(pending, 'state')} to go.`);
  }
}

function standingOf({ states, violations, pending, problemCount }: CheckStatus): string {
  if (states === 0) return 'no state is in its scope';
  const parts = [
    ...(violations > 0 ? [counted(violations, 'violation')] : []),
    ...(problemCount > 0 ? [`cannot run on ${counted(problemCount, 'state')}`] : []),
    ...(pending > 0 ? [`${counted(pending, 'state')} pending`] : []),
  ];
  return parts.join(', ') || 'passes';
}

export function renderChecks(checks: readonly CheckStatus[]): string[] {
  return [
    ...table(checks, 'No checks. Add one with: tfledger check add', {
      CHECK: (check) => check.name,
      SCOPE: (check) => check.scope,
      BLOCKING: (check) => (check.blocking ? 'yes' : 'no'),
      STATES: (check) => String(check.states),
      RESULT: standingOf,
    }),
    ...checks.flatMap(({ name, problems }) =>
      problems.map(({ state, reason }) => `${name} cannot run on ${state}: ${reason}`),
    ),
  ];
}

export function renderViolations(violations: readonly Violation[]): string[] {
  const upTo = (version: number, isExact: unknown): string =>
    isExact ? `v${version}` : `v${version} or earlier`;
  return table(violations, 'No violations.', {
    CHECK: (violation) => violation.check,
    STATE: (violation) => violation.state,
    ADDRESS: (violation) => violation.address,
    SINCE: ({ foundIn, since }) => upTo(foundIn, since),
    TIME: ({ since }) => showTime(since?.time),
    BY: ({ since }) => since && (since.who ? `${since.actor} (${since.who})` : since.actor),
    COMMIT: ({ since }) => since?.commit?.slice(0, 8),
    ENDED: ({ ended }) => ended && upTo(ended.version, ended.by),
  });
}
