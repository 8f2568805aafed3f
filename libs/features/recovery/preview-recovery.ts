import { hasCode, LedgerError, type DocumentRef } from '#core';
import { isUnsettled, runsOf, type LoadedRun } from '#features/runs';
import { currentVersion, stateHead, type StateHead } from '#features/states';
import { recoverState, type Recovery } from '#recording';
import { documentKey, type Ledger } from '#store';
import type { OpenDoubt } from './domain/open-doubt.js';
import { NOTHING_SINCE, sinceApply, type SinceApply } from './since-apply.js';

/** What recovering a run would do, or did. Nothing in it is redacted. */
export interface RecoveryOutcome extends Recovery {
  readonly run: LoadedRun;
  /** How many of the run's records it covers. */
  readonly records: number;
  readonly since: SinceApply;
  /** The run's revision plus the state's events since. Both only rise, so the sum tells of a change to either. */
  readonly revision: number;
  readonly unlocks: boolean;
  readonly version?: number;
  readonly staged?: string;
  readonly unrecoverable?: LedgerError;
  /** The doubts that it put on the state. Absent in a preview. */
  readonly raised?: readonly OpenDoubt[];
}

const NOTHING: Recovery = { changes: [], conflicts: [], doubts: [], notes: [] };

export async function previewRecovery(
  ledger: Ledger,
  run: LoadedRun,
  headOfState?: StateHead,
): Promise<RecoveryOutcome> {
  // Counted before the head is read, so that a write between the two makes the preview stale and not wrong.
  const since = isUnsettled(run.head) ? await sinceApply(ledger, run) : NOTHING_SINCE;
  const head = headOfState ?? (await stateHead(ledger, run.head.state));
  const outcome = {
    ...{ ...NOTHING, run, since },
    records: run.head.records,
    revision: run.revision + since.events,
    unlocks: head.lock?.runId === run.id,
  };
  try {
    return isUnsettled(run.head) ? { ...outcome, ...(await rebuild(ledger, run, head, since)) } : outcome;
  } catch (error) {
    if (!hasCode(error, 'unrecoverable_state')) throw error;
    return { ...outcome, unrecoverable: error as LedgerError };
  }
}

function cannotRebuild({ id }: LoadedRun, message: string): LedgerError {
  return new LedgerError('conflict', 'unrecoverable_state', message, {
    remedy: `Run: tfledger recover ${id} --dismiss. Then import what "tfledger doubts" lists.`,
  });
}

async function rebuild(
  ledger: Ledger,
  run: LoadedRun,
  headOfState: StateHead,
  { written, recovered }: SinceApply,
): Promise<Recovery> {
  const { artifacts, base, job, records } = run.head;
  const latest = currentVersion(headOfState);
  if (!artifacts['plan-file'] || !base)
    throw cannotRebuild(run, 'The run has no plan that the server can read, as when OpenTofu encrypts it.');
  if (job.mirror?.copies === false)
    throw cannotRebuild(run, 'OpenTofu encrypts the state, and the run was not told to copy it in clear.');
  // Where there is a version, its own bytes tell whether the engine reads a state in clear.
  if (job.encryptsState && !latest && !job.mirror)
    throw cannotRebuild(run, 'The state is to be encrypted by OpenTofu, whose key the server does not have.');
  // It may still say that it is of format 4, and rewriting it would drop whatever was not understood.
  if (latest?.opaque === 'not-a-state')
    throw cannotRebuild(run, `Version ${latest.version} cannot be read as a state.`);
  const bytesOf = async (ref: DocumentRef): Promise<Buffer> => (await ledger.files.document(ref)).bytes;
  const [baseRef, current] = [written ?? base.document, latest?.document];
  const isLater = current && (!baseRef || documentKey(baseRef) !== documentKey(current));
  return recoverState({
    planFile: await ledger.vaults.get(artifacts['plan-file']),
    records: (await runsOf(ledger).history(run)).records.slice(0, records),
    tapped: job.tapped,
    stored: base.document && (await bytesOf(base.document)),
    saved: written && (await bytesOf(written)),
    later: isLater ? await bytesOf(current) : undefined,
    since: Math.max(recovered, run.head.settledAt),
    reported: run.head.settledAt,
  });
}
