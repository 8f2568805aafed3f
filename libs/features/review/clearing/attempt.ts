import type { ApplyClearance } from '#contract';
import type { Clearance, LoadedRun } from '#features/runs';
import type { UnapprovedChange } from '#recording';
import type { Reader } from '#redaction';
import type { Ledger } from '#store';
import type { SavedProtection } from '../domain/protections.js';

const MAX_LISTED = 200;

/** A run that asks to apply its plan. */
export interface Attempt {
  readonly ledger: Ledger;
  readonly run: LoadedRun;
  readonly protections: readonly SavedProtection[];
  /** Waits for the state's projections. */
  readonly read: () => Promise<Reader>;
}

export interface Mismatch {
  readonly comparedWith: string;
  readonly differences: readonly UnapprovedChange[];
}

export function answerFor(outcome: Clearance | Mismatch | undefined): ApplyClearance {
  if (outcome && 'differences' in outcome) {
    const { comparedWith, differences } = outcome;
    return {
      ...{ cleared: false, approvedIn: comparedWith, approvers: [] },
      ...{ differenceCount: differences.length, differences: differences.slice(0, MAX_LISTED) },
    };
  }
  const approvers = outcome?.approvers.map(({ actor }) => actor) ?? [];
  return { cleared: true, approvedIn: outcome?.run, approvers, differenceCount: 0, differences: [] };
}
