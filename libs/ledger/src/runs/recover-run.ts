import type { RecoverRun } from '#api';
import { hasCode, jsonNumber, LedgerError } from '#core';
import {
  currentVersion,
  decideSeal,
  isUnsettled,
  requireUnlocked,
  stateStream,
  traceOf,
  versionEvents,
  type DocumentRef,
  type Principal,
  type Settlement,
  type StateEvent,
  type StateHead,
} from '#domain';
import { documentKey, hashed } from '#payloads';
import { endedWithAllSaved, recoverState, type Recovery, type StateDraft } from '#recovery';
import type { Ledger } from '../ledger.js';
import { draftOfRun } from '../states/orphan-removals.js';
import type { LoadedRun } from './run-streams.js';
import { refuseRunToken } from './run-tokens.js';

/** What recovering a run would do, or did. Nothing in it is redacted. */
export interface RecoveryOutcome extends Recovery {
  readonly run: LoadedRun;
  /** How many of the run's records it covers. */
  readonly records: number;
  readonly unlocks: boolean;
  readonly version?: number;
  readonly unrecoverable?: LedgerError;
}

const NOTHING: Recovery = { changes: [], conflicts: [], doubts: [], notes: [] };

export async function previewRecovery(
  ledger: Ledger,
  run: LoadedRun,
  stateHead?: StateHead,
): Promise<RecoveryOutcome> {
  const head = stateHead ?? (await ledger.states.head(run.head.state));
  const outcome = { ...NOTHING, run, records: run.head.records, unlocks: head.lock?.runId === run.id };
  try {
    return isUnsettled(run.head) ? { ...outcome, ...(await rebuild(ledger, run, head)) } : outcome;
  } catch (error) {
    if (!hasCode(error, 'unrecoverable_state')) throw error;
    return { ...outcome, unrecoverable: error as LedgerError };
  }
}

function cannotRebuild({ id }: LoadedRun, message: string): LedgerError {
  return new LedgerError('conflict', 'unrecoverable_state', message, {
    remedy: `Import by hand what "tfledger run ${id}" lists, then run: tfledger recover ${id} --dismiss`,
  });
}

async function rebuild(ledger: Ledger, run: LoadedRun, stateHead: StateHead): Promise<Recovery> {
  const { artifacts, base, job, records } = run.head;
  if (!artifacts['plan-file'] || !base)
    throw cannotRebuild(run, 'The run has no plan that the server can read, as when OpenTofu encrypts it.');
  // Where there is a version, its own bytes tell whether the engine reads a state in clear.
  if (job.encryptsState && !currentVersion(stateHead))
    throw cannotRebuild(run, 'The state is to be encrypted by OpenTofu, whose key the server does not have.');
  const bytesOf = async (ref: DocumentRef): Promise<Buffer> => (await ledger.files.document(ref)).bytes;
  const { written, recovered } = await writesOf(ledger, run);
  const [baseRef, current] = [written ?? base.document, currentVersion(stateHead)?.document];
  const isLater = current && (!baseRef || documentKey(baseRef) !== documentKey(current));
  return recoverState({
    planFile: await ledger.vaults.get(artifacts['plan-file']),
    records: (await ledger.runs.history(run)).records.slice(0, records),
    tapped: job.tapped,
    base: baseRef && { bytes: await bytesOf(baseRef), writtenByRun: written !== undefined },
    later: isLater ? await bytesOf(current) : undefined,
    since: Math.max(recovered, run.head.settledAt),
    reported: run.head.settledAt,
  });
}

/** The run's last write, and how many of its records a version already holds through a recovery. */
async function writesOf(
  ledger: Ledger,
  { id, head }: LoadedRun,
): Promise<{ written?: DocumentRef; recovered: number }> {
  let written: DocumentRef | undefined;
  let recovered = 0;
  for await (const event of ledger.journal.read<StateEvent>(
    stateStream(head.state),
    (head.base?.revision ?? -1) + 1,
  )) {
    if (event.runId !== id) continue;
    if (event.type === 'StateWritten') written = event.data.written.document;
    if (event.type === 'StateRecovered') recovered = event.data.records;
  }
  return { written, recovered };
}

/** When a run ends, notes whether the engine saved all that it did, so that it blocks no later apply. */
export async function settleIfSaved(ledger: Ledger, run: LoadedRun, actor: string): Promise<void> {
  if (!isUnsettled(run.head)) return;
  // The engine exits with 0 only after its last write was accepted.
  const succeeded = run.head.ending?.outcome === 'succeeded' && !run.head.sealed;
  if (succeeded || (await isSaved(ledger, run))) await settle(ledger, run, actor, 'saved');
}

async function isSaved(ledger: Ledger, run: LoadedRun): Promise<boolean> {
  const { state, conflicts, doubts, unlocks, unrecoverable } = await previewRecovery(ledger, run);
  if (unlocks) return false;
  if (unrecoverable) {
    const { written } = await writesOf(ledger, run);
    return (
      written !== undefined &&
      endedWithAllSaved((await ledger.runs.history(run)).records, run.head.job.tapped)
    );
  }
  // The next plan finds out what became of an update or a delete, but would repeat a create.
  const isHarmless = doubts.every(
    ({ cause, mutation }) => cause === 'unanswered' && mutation.operation !== 'create',
  );
  return !state && conflicts.length === 0 && isHarmless;
}

async function settle(
  ledger: Ledger,
  run: LoadedRun,
  actor: string,
  how: Settlement,
  reason?: string,
): Promise<LoadedRun> {
  const { records } = run.head;
  const note = reason ? await (await ledger.runs.vault(run.head)).put(Buffer.from(reason)) : undefined;
  // 'saved' never replaces another settlement, so its repeat is known by the records alone.
  return ledger.runs.commit(run, actor, (head) =>
    (how === 'saved' || head.settlement === how) && head.settledAt >= records
      ? []
      : [{ type: 'RunSettled', data: { how, records, note } }],
  );
}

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
  const serial = jsonNumber(String(BigInt(head.highestSerial ?? 0) + 1n));
  return state.copy({ serial, lineage: state.top.lineage || ledger.newId() }).toBytes();
}
