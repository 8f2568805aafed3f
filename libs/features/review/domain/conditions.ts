import { inScope } from '#core';
import type { RunContext } from '#recording';
import type { Demands } from './protections.js';

export interface Circumstances {
  /** The checkout that the plan was made from. */
  readonly git: RunContext['git'];
  readonly openDoubts: number;
}

function uncleanness(git: RunContext['git']): string | undefined {
  if (!git) return 'the plan has no commit';
  if (git.unchecked) return 'its files could not be compared with its commit';
  return git.dirty ? 'it has uncommitted changes' : undefined;
}

/** The demands besides approvals that an apply does not meet, in words. */
export function unmetConditions(
  protections: readonly Demands[],
  { git, openDoubts }: Circumstances,
): string[] {
  const unclean = uncleanness(git);
  const planned = git?.branch === undefined ? 'no known branch' : git.branch;
  const unmet = protections.flatMap(({ branch, clean, noDoubts }) => [
    branch !== undefined &&
      (git?.branch === undefined || !inScope(branch, git.branch)) &&
      `the branch ${branch}, and the plan was made on ${planned}`,
    clean && unclean !== undefined && `a clean checkout, and ${unclean}`,
    noDoubts && openDoubts > 0 && `no open doubts, and it has ${openDoubts}`,
  ]);
  return [...new Set(unmet.filter((text) => text !== false))];
}
