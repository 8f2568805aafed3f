import type { RecoverRun } from '#contract';
import type { Principal } from '#core';
import {
  decideSeal,
  isUnsettled,
  refuseRunToken,
  requireAsPreviewed,
  runsOf,
  withOrphansOfRun,
  type LoadedRun,
  type Settlement,
} from '#features/runs';
import {
  commitEdit,
  makesVersion,
  readableDocument,
  requireEditableHere,
  requireUnlocked,
  sealNote,
  stateHead,
  stateVault,
  traceOf,
  versionEvents,
  type Draft,
  type StateEvent,
  type StateHead,
} from '#features/states';
import type { Ledger } from '#store';
import { openAfter } from './domain/changes.js';
import { draftNextVersion } from './doubts/adopt-objects.js';
import { judgeVersion } from './doubts/judge-version.js';
import { doubtEvents, openDoubts } from './doubts/open-doubts.js';
import { doubtsOfRecovery } from './doubts/recovery-doubts.js';
import { findingsOf } from './findings.js';
import { previewRecovery, type RecoveryOutcome } from './preview-recovery.js';
import { settle } from './settle-run.js';

/**
 * Seals the run, then writes its results, raises its doubts, keeps the report and frees the lock in one append.
 * Each step is safe to repeat.
 */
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
  const headOfState = await stateHead(ledger, state);
  if (!request.dismiss) requireRecoverable(preview, headOfState);
  if (!request.dismiss && !request.stage && preview.state) requireEditableHere(headOfState);

  const seal = { now: ledger.clock(), force: request.force ?? false, previewed: request.revision };
  // The state's events count here too, so that a stale preview is refused before it has fenced the run off.
  const run = await runsOf(ledger).commit(found, caller.actor, (head, revision) =>
    decideSeal(head, { ...seal, revision: revision + preview.since.events }),
  );

  let outcome = preview;
  const { staged } = await commitEdit(
    ledger,
    state,
    { actor: caller.actor, runId: run.id },
    request,
    async (head) => {
      const latest = await previewRecovery(ledger, run, head);
      if (request.revision !== undefined) requireAsPreviewed(latest.since.events, preview.since.events);
      const decision = await decideRecovery(ledger, caller, head, latest, request);
      outcome = decision.outcome;
      return decision.events;
    },
  );
  if (staged) return { ...outcome, run, staged };

  // It was dismissed before this request sealed it, so this request has written nothing.
  if (run.head.settlement === 'dismissed' && !isUnsettled(run.head)) return outcome;
  if (request.dismiss && isReported(outcome, 'recovered'))
    return previewRecovery(ledger, await settle(ledger, run, caller.actor, 'recovered'));
  const settled = await settle(ledger, run, caller.actor, settlementOf(request), request.reason);
  return { ...outcome, run: settled };
}

const settlementOf = ({ dismiss }: RecoverRun): 'dismissed' | 'recovered' =>
  dismiss ? 'dismissed' : 'recovered';

/** The state's stream tells, since the run is settled only later, or not at all after a crash. */
const isReported = ({ run, since }: RecoveryOutcome, how: Settlement): boolean =>
  since.recoveries.some(({ data }) => data.how === how && data.records >= run.head.mutatedAt);

async function decideRecovery(
  ledger: Ledger,
  { actor }: Principal,
  head: StateHead,
  preview: RecoveryOutcome,
  request: RecoverRun,
): Promise<{ events: StateEvent[]; outcome: RecoveryOutcome }> {
  const { run, records, unlocks } = preview;
  const how = settlementOf(request);
  // Results that a version holds can no longer be given up.
  const isKept = isReported(preview, how) || isReported(preview, 'recovered');
  if (!unlocks && (isKept || !isUnsettled(run.head))) return { events: [], outcome: preview };

  const note = await sealNote(ledger, run.state, head, request.reason);
  const draft = request.dismiss ? undefined : await draftResults(ledger, actor, head, preview);
  const version = draft
    ? versionEvents(head, draft, (written) => ({
        type: 'StateRecovered',
        data: { written, records, note, operation: 'recover' },
      }))
    : [];

  const open = await openDoubts(ledger, head);
  const { answered, raised } = await doubtsOfRecovery(ledger, open, preview, how === 'dismissed');
  // The results may take the address of a doubt that an earlier run left.
  const judged = draft
    ? await judgeVersion(ledger, openAfter(open, answered), {
        ...{ previous: readableDocument(head), document: draft.content.document },
        ...{ actor, runId: run.id, time: ledger.clock().toISOString() },
      })
    : [];
  const doubts = await doubtEvents(ledger, run.state, head, [answered, ...judged, raised]);

  const outcome = {
    ...preview,
    version: version.find(makesVersion)?.data.written.version,
    raised: raised.doubts,
  };
  const findings = await (await stateVault(ledger, run.state, head)).putJson(findingsOf(outcome));
  const events: StateEvent[] = [
    ...version,
    ...doubts,
    { type: 'RecoveryReported', data: { how, records, findings, note } },
  ];
  if (unlocks && head.lock)
    events.push({ type: 'LockForced', data: { ...traceOf(head.lock), holder: head.lock.actor, note } });
  return { events, outcome };
}

async function draftResults(
  ledger: Ledger,
  actor: string,
  head: StateHead,
  preview: RecoveryOutcome,
): Promise<Draft | undefined> {
  requireRecoverable(preview, head);
  const { state, run } = preview;
  if (!state) return undefined;
  const draft = await draftNextVersion(ledger, run.state, head, state);
  return withOrphansOfRun({ ledger, name: run.state, head, caller: { actor, runId: run.id } }, draft);
}

function requireRecoverable({ unrecoverable, state, unlocks }: RecoveryOutcome, head: StateHead): void {
  if (unrecoverable) throw unrecoverable;
  if (state && !unlocks) requireUnlocked(head);
}
