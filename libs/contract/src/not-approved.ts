import { LedgerError } from '#core';
import type { Review } from './review.js';

interface Unapproved extends Pick<Review, 'run' | 'status' | 'missing' | 'spentBy'> {
  readonly rejecters: readonly string[];
  /** Why it takes no verdict. */
  readonly closed?: string;
}

/** For a plan that is named as approved, and is not. */
export function notApproved({ run, status, missing, spentBy, rejecters, closed }: Unapproved): LedgerError {
  const refused = (code: string, why: string, remedy: string): LedgerError =>
    new LedgerError('conflict', code, `Nothing was applied. ${why}`, { remedy });
  if (status === 'spent')
    return refused(
      'approval_spent',
      `The approval of run ${run} was spent by run ${spentBy}.`,
      `If that apply failed, finish it with "tfledger resume ${spentBy}". If it died before it began, "tfledger recover ${spentBy}" gives the approval back. Otherwise have a new plan approved.`,
    );
  if (status === 'rejected')
    return refused(
      'plan_rejected',
      `Run ${run} was rejected by ${rejecters.join(', ')}.`,
      `See why with: tfledger run ${run}`,
    );
  return status === 'closed'
    ? refused(
        'not_approved',
        `Run ${run} is no approved plan. ${closed}`,
        'List the runs with: tfledger runs',
      )
    : refused(
        'not_approved',
        `Run ${run} needs ${missing.join(', and ')}.`,
        `Ask for that to be given with: tfledger approve ${run}`,
      );
}

/** For an apply that has no approval. Its own plan can be given one. */
export function approvalRequired({ id }: { readonly id: string }, why: string): LedgerError {
  return new LedgerError('conflict', 'approval_required', `Nothing was applied. ${why}`, {
    remedy: `Have this plan approved with "tfledger approve ${id}", and then run: tfledger apply --approved ${id}`,
  });
}
