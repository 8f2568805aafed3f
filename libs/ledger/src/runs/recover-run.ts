import type { RecoverRun } from '#api';
import { jsonNumber } from '#core';
import {
  decideSeal,
  isUnsettled,
  nextSerial,
  requireUnlocked,
  traceOf,
  versionEvents,
  type Principal,
  type StateEvent,
  type StateHead,
} from '#domain';
import { hashed } from '#payloads';
import type { StateDraft } from '#recovery';
import type { Ledger } from '../ledger.js';
import { draftOfRun } from '../states/orphan-removals.js';
import { previewRecovery, type RecoveryOutcome } from './preview-recovery.js';
import type { LoadedRun } from './run-streams.js';
import { refuseRunToken } from './run-tokens.js';
import { settle } from './settle-run.js';

export { previewRecovery, type RecoveryOutcome };

/** Seals the run, then writes its results and frees its lock in one append. Each step is safe to repeat. */
export async function recoverRun(
  ledger: Ledger,
  caller: Principal,
  found: LoadedRun,
  request: RecoverRun,
): Promise<RecoveryOutcome> {
  refuseRunToken(caller);
  const { state } = found.head;
  const preview = await previewRecovery(ledger, found);
  const isDone = found.head.ending !== undefined || found.head.settlement !== undefined;
  if (isDone && !preview.unlocks && !isUnsettled(found.head)) return preview;
  if (!request.dismiss) requireRecoverable(preview, await ledger.states.head(state));

  const seal = { now: ledger.clock(), force: request.force ?? false, previewed: request.revision };
  const run = await ledger.runs.commit(found, caller.actor, (head, revision) =>
    decideSeal(head, { ...seal, revision }),
  );

  let outcome = preview;
  const { head, events } = await ledger.states.commit(
    state,
    { actor: caller.actor, runId: run.id },
    async (head) => {
      outcome = await previewRecovery(ledger, run, head);
      const note = await ledger.states.note(state, head, request.reason);
      const unlock: StateEvent[] =
        outcome.unlocks && head.lock
          ? [{ type: 'LockForced', data: { ...traceOf(head.lock), holder: head.lock.actor, note } }]
          : [];
      if (request.dismiss) return unlock;
      requireRecoverable(outcome, head);
      if (!outcome.state) return unlock;
      const draft = await draftOfRun(
        ledger,
        state,
        head,
        await hashed(nextFile(ledger, outcome.state, head)),
        run.id,
      );
      const data = { records: outcome.records, note, operation: 'recover' };
      return [
        ...versionEvents(head, draft, (written) => ({ type: 'StateRecovered', data: { written, ...data } })),
        ...unlock,
      ];
    },
  );

  const settled = await settle(
    ledger,
    run,
    caller.actor,
    request.dismiss ? 'dismissed' : 'recovered',
    request.reason,
  );
  const wrote = events.some((event) => event.type === 'StateRecovered');
  return { ...outcome, run: settled, version: wrote ? head.latest?.version : undefined };
}

function requireRecoverable({ unrecoverable, state, unlocks }: RecoveryOutcome, head: StateHead): void {
  if (unrecoverable) throw unrecoverable;
  if (state && !unlocks) requireUnlocked(head);
}

/** The serial rises, so that plans saved before the recovery go stale. */
function nextFile(ledger: Ledger, state: StateDraft, head: StateHead): Buffer {
  const serial = jsonNumber(nextSerial(head));
  return state.copy({ serial, lineage: state.top.lineage || ledger.newId() }).toBytes();
}
