import { hasCode, LedgerError } from '#core';
import {
  currentVersion,
  isUnsettled,
  stateStream,
  type DocumentRef,
  type StateEvent,
  type StateHead,
} from '#domain';
import { documentKey } from '#payloads';
import { recoverState, type Recovery } from '#recovery';
import type { Ledger } from '../ledger.js';
import type { LoadedRun } from './run-streams.js';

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
  const latest = currentVersion(stateHead);
  if (!artifacts['plan-file'] || !base)
    throw cannotRebuild(run, 'The run has no plan that the server can read, as when OpenTofu encrypts it.');
  // Where there is a version, its own bytes tell whether the engine reads a state in clear.
  if (job.encryptsState && !latest)
    throw cannotRebuild(run, 'The state is to be encrypted by OpenTofu, whose key the server does not have.');
  // It may still say that it is of format 4, and rewriting it would drop whatever was not understood.
  if (latest?.opaque === 'not-a-state')
    throw cannotRebuild(run, `Version ${latest.version} cannot be read as a state.`);
  const bytesOf = async (ref: DocumentRef): Promise<Buffer> => (await ledger.files.document(ref)).bytes;
  const { written, recovered } = await writesOf(ledger, run);
  const [baseRef, current] = [written ?? base.document, latest?.document];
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
export async function writesOf(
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
