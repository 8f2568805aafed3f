import type { UnapprovedChange } from '../../recording/src/comparing/difference.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { PAGING } from './declaring/common-fields.js';
import { flag, listOf, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { Protection } from './protections.js';

/** Stands for a run's id: whichever of the state's approved plans the new one is. */
export const ANY_APPROVED = 'any';

/** `spent`: an apply has begun with its approval. `closed`: it has no plan that awaits a review. */
export type ReviewStatus = 'pending' | 'approved' | 'rejected' | 'spent' | 'closed';

/** Someone's latest word on a plan. */
export interface Verdict {
  readonly actor: string;
  readonly time: string;
  readonly verdict: 'approved' | 'rejected';
  readonly reason?: string;
}

/** Where a run's plan stands, by today's protections. */
export interface Review {
  readonly run: string;
  readonly state: string;
  readonly status: ReviewStatus;
  /** Those that cover the state. All of them must be met. */
  readonly protections: readonly Protection[];
  /** Whether those ask for any approval. */
  readonly needsApproval: boolean;
  readonly verdicts: readonly Verdict[];
  /** For `pending`: what it still needs, in words. */
  readonly missing: readonly string[];
  /** For `spent`: the run that applied it. */
  readonly spentBy?: string;
  /** Why the caller cannot approve or reject it. Absent if they can. */
  readonly cannotApprove?: string;
  readonly cannotReject?: string;
  /** Set when an admin applied it past the protections. */
  readonly override?: { readonly actor: string; readonly time: string; readonly reason?: string };
}

export interface ClearApply {
  /** The approved run that this one's plan must equal, or `any`. */
  readonly approved?: string;
  /** An admin's reason to apply past the protections. It takes the admin's own token. */
  readonly override?: string;
  /** The plan was read from a file, so it was not made from this job's checkout. */
  readonly fromFile?: boolean;
}

export interface ApplyClearance {
  /** False when the plan is not the approved one. Nothing is then spent. */
  readonly cleared: boolean;
  /** The run that it was compared with. */
  readonly approvedIn?: string;
  readonly approvers: readonly string[];
  readonly differenceCount: number;
  /** The first 200. */
  readonly differences: readonly UnapprovedChange[];
}

/** An earlier run, and what a plan would undo of it. */
export interface UndoneRun {
  readonly run: string;
  readonly actor: string;
  readonly time: string;
  readonly commit: string;
  readonly branch?: string;
  readonly count: number;
  /** The first 20. */
  readonly addresses: readonly string[];
}

export interface EarlierCommit {
  readonly commit: string;
}

const reason = (description: string): ReturnType<typeof text> =>
  text(description, { maxLength: 2000, form: { pattern: /\S/, wording: 'not be empty' } });

export const reviewOperations = {
  getReview: operation('GET /runs/:id/review', {
    summary: "Who has approved or rejected a run's plan, and what it still needs",
    needs: 'query',
    result: returns.json<Review>('Review'),
  }),
  approveRun: operation('POST /runs/:id/approval', {
    summary: "Approve a run's plan, as a writer or a required approver",
    needs: 'plan',
    body: { reason: optional(reason('A remark, which is kept with the approval.')) },
    result: returns.json<Review>('Review'),
  }),
  rejectRun: operation('POST /runs/:id/rejection', {
    summary: "Reject a run's plan, as one who may approve it or as its planner",
    needs: 'plan',
    body: { reason: reason('Why.') },
    result: returns.json<Review>('Review'),
  }),
  clearApply: operation('POST /runs/:id/clearance', {
    summary: "Ask, with the run's token, whether its plan may be applied. A yes spends the approval",
    needs: 'write',
    body: {
      approved: optional(
        text("The approved run that this one's plan must equal, or any.", { maxLength: 36 }),
      ),
      override: optional(reason("An admin's reason to apply past the protections, with their own token.")),
      fromFile: flag('The plan was read from a file.'),
    } satisfies FieldsOf<ClearApply>,
    result: returns.json<ApplyClearance>('ApplyClearance'),
  }),
  listEarlierCommits: operation('GET /runs/:id/earlier-commits', {
    summary: "The commits from which the objects that a run's plan changes were last changed",
    needs: 'query',
    query: PAGING,
    result: returns.page<EarlierCommit>('EarlierCommit'),
  }),
  listUndone: operation('GET /runs/:id/undone', {
    summary: "The runs of some of those commits whose changes a run's plan would undo",
    // It tells whether a secret is going back to an old value.
    needs: 'read-raw',
    query: { ...PAGING, commit: listOf(text('A commit.', { maxLength: 64 }), { minItems: 1 }) },
    result: returns.page<UndoneRun>('UndoneRun'),
  }),
};

/** A run is named by its id, or by four or more characters from its start. */
export class ReviewApi {
  constructor(private readonly transport: Transport) {}

  get(id: string): Promise<Review> {
    return this.transport.call(reviewOperations.getReview, { id });
  }

  approve(id: string, reason?: string): Promise<Review> {
    return this.transport.call(reviewOperations.approveRun, { id, reason });
  }

  reject(id: string, reason: string): Promise<Review> {
    return this.transport.call(reviewOperations.rejectRun, { id, reason });
  }

  /** What a runner calls before its apply starts. Safe to repeat. */
  clear(id: string, request: ClearApply = {}, signal?: AbortSignal): Promise<ApplyClearance> {
    return this.transport.call(reviewOperations.clearApply, { ...request, id }, signal);
  }

  /** Newest first, and at most 50. */
  earlierCommits(id: string): List<EarlierCommit> {
    return this.transport.list(reviewOperations.listEarlierCommits, { id });
  }

  undone(id: string, commits: readonly string[]): List<UndoneRun> {
    return this.transport.list(reviewOperations.listUndone, { id, commit: commits });
  }
}
