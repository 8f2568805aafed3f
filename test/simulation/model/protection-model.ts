import assert from 'node:assert';
import { isDeepStrictEqual } from 'node:util';
import { PUSH } from '../commands/backend.js';
import type { Attempt } from '../commands/command.js';
import type { RunModel } from './run-model.js';
import type { Change, Moment } from './state-model.js';

/** Every other client is an admin. */
export const isWriter = (actor: string) => actor.startsWith('writer-');

/** What one state may take once it demands the approval of a second person. */
export class ProtectionModel {
  isOn = false;
  private readonly verdicts = new Map<RunModel, Map<string, boolean>>();
  /** For each run that took an approval which then stood, the run that was approved. */
  private readonly approvals = new Map<string, RunModel>();
  /** Those that were asked for before the protection. */
  private readonly olderLocks = new Set<string>();

  isApproved(plan: RunModel): boolean {
    const verdicts = [...(this.verdicts.get(plan) ?? [])];
    return verdicts.every(([, approves]) => approves) && verdicts.some(([actor]) => actor !== plan.actor);
  }

  /** Takes the events of runs. */
  follow({ type, data, actor }: Change, run: RunModel, runs: ReadonlyMap<string, RunModel>): void {
    if (type === 'RunApproved' || type === 'RunRejected') {
      this.verdicts.set(run, new Map(this.verdicts.get(run)).set(actor, type === 'RunApproved'));
    } else if (type === 'ApprovalSpent') {
      assert(this.isApproved(run), 'A plan that is not approved was spent.');
      assert(isDeepStrictEqual(runs.get(data.by)!.creates, run.creates), 'An approval served another plan.');
      this.approvals.set(data.by, run);
    } else if (type === 'CallStarted' && this.approvals.has(run.id)) {
      const rivals = [...this.approvals].filter(
        ([id, plan]) => id !== run.id && plan === this.approvals.get(run.id),
      );
      assert(!rivals.some(([id]) => runs.get(id)!.hasMutated), 'One approval served two applies.');
    }
  }

  /** Takes the events of the state, each with the request that caused it. */
  check({ type, data, actor, runId }: Change, { lock }: Moment, { wasProtected }: Attempt): void {
    if (type === 'LockAcquired' && !wasProtected) this.olderLocks.add(data.id);
    const changesState = data.written !== undefined || type === 'StateDeleted';
    if (!wasProtected || !changesState || this.approvals.has(runId ?? '')) return;
    const isEdit = type !== 'StateWritten' || lock?.operation === PUSH;
    assert(
      (isEdit && !isWriter(actor)) || this.olderLocks.has(lock?.id ?? ''),
      `A protected state took an unapproved ${type}.`,
    );
  }
}
