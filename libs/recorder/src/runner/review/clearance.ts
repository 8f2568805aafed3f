import { approvalRequired, demandsOf, type ApplyClearance, type Protection } from '#contract';
import { hasCode, LedgerError, onOlderServer } from '#core';
import type { Job } from '../job.js';
import { persistently } from '../persistently.js';
import { notify, notifyOfOutside, type RunExtension } from '../settings.js';

/** The server found that a run's plan is not the approved one. */
export class NotTheApprovedPlan extends LedgerError {
  constructor(
    readonly run: string,
    readonly clearance: ApplyClearance,
  ) {
    super(
      'conflict',
      'plan_differs',
      `Nothing was applied, because the new plan differs from what was approved in run ${clearance.approvedIn}.`,
    );
  }
}

/** The run did as it should, so it is cancelled and has not failed. */
export function isRefusalOfReview(error: unknown): boolean {
  const codes = ['approval_required', 'not_approved', 'approval_spent', 'plan_rejected', 'protection_unmet'];
  return hasCode(error, 'plan_differs', ...codes);
}

function protectionsOf({ recording, settings }: Job): Promise<Protection[]> {
  return recording
    .asRun(({ protections }) => protections.of(settings.ledger.state).all())
    .catch(onOlderServer([]));
}

const asksForApproval = ({ approvals, required }: Protection): boolean => approvals + required.length > 0;

export async function tellOfProtection(job: Job): Promise<void> {
  const { settings, recording } = job;
  const protections = await protectionsOf(job).catch(() => []);
  if (protections.length === 0) return;
  const demands = [...new Set(protections.flatMap(demandsOf))].join('; ');
  notifyOfOutside(settings, `${settings.ledger.state} is protected. An apply needs: ${demands}.`);
  const { id } = recording.session;
  if (protections.some(asksForApproval))
    notify(
      settings,
      `Have this plan approved with "tfledger approve ${id}", and then run: tfledger apply --approved ${id}`,
    );
}

/**
 * For an apply that brings no approval, before anyone is asked to confirm it. Even a plan without changes would write
 * a version, so on a protected state it is left at that.
 */
export async function mayApplyUnapproved(job: Job, hasChanges: boolean): Promise<boolean> {
  const { settings, recording } = job;
  if (settings.override !== undefined || !(await protectionsOf(job)).some(asksForApproval)) return true;
  const { state } = settings.ledger;
  if (hasChanges)
    throw approvalRequired(recording.session, `${state} is protected, and this plan is not approved.`);
  notify(
    settings,
    `There is nothing to apply. ${state} is protected, so what the refresh found is not saved.`,
  );
  return false;
}

/** Has the server clear every apply. Without that, a protected state refuses the engine's lock. */
export function clearanceExtension({ settings, recording }: Job): RunExtension {
  const { approved, override, ledger } = settings;
  const { id } = recording.session;
  const ask = (fromFile: boolean): Promise<ApplyClearance> =>
    override === undefined
      ? recording.asRun(({ review }, signal) => review.clear(id, { approved, fromFile }, signal))
      : persistently(settings, () => ledger.client.review.clear(id, { override }));
  return {
    async beforeApply(how) {
      const clearance = await ask(how === 'saved-plan').catch((error: unknown) => {
        if (approved !== undefined || !hasCode(error, 'unknown_route')) throw error;
      });
      if (!clearance) return true;
      const { cleared, differences, approvedIn, approvers } = clearance;
      for (const { address, cause } of differences)
        recording.diagnose({
          severity: 'error',
          summary: `It is not as in run ${approvedIn} (${cause}).`,
          address,
        });
      if (!cleared) throw new NotTheApprovedPlan(id, clearance);
      if (override !== undefined && approvers.length > 0)
        notify(settings, `Overriding the protection of ${ledger.state}. This is recorded, with your reason.`);
      else if (approvedIn !== undefined && how !== 'resumed')
        notifyOfOutside(
          settings,
          `This is the plan that ${approvers.join(' and ')} approved in run ${approvedIn}.`,
        );
      return true;
    },
  };
}
