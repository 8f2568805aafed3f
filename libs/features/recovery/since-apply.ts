import type { DocumentRef, Recorded } from '#core';
import type { LoadedRun } from '#features/runs';
import {
  makesVersion,
  stateStream,
  type RecoveryReported,
  type StateEvent,
  type VersionEvent,
} from '#features/states';
import type { Ledger } from '#store';

/** What has happened to a state since a run began to apply. */
export interface SinceApply {
  /** How many events it has had, apart from the run's taking its lock. */
  readonly events: number;
  /** By anyone. */
  readonly versions: readonly Recorded<VersionEvent>[];
  /** The run's last write. */
  readonly written?: DocumentRef;
  /** How many of the run's records a version already holds through a recovery. */
  readonly recovered: number;
  /** Of this run. */
  readonly recoveries: readonly RecoveryReported[];
}

const TAKING_A_LOCK = ['LockAcquired', 'LockRepeated'];

export const NOTHING_SINCE: SinceApply = { events: 0, versions: [], recovered: 0, recoveries: [] };

export async function sinceApply({ journal }: Ledger, { id, head }: LoadedRun): Promise<SinceApply> {
  const versions: Recorded<VersionEvent>[] = [];
  const recoveries: RecoveryReported[] = [];
  let [events, recovered] = [0, 0];
  let written: DocumentRef | undefined;
  const first = (head.base?.revision ?? -1) + 1;
  for await (const event of journal.read<StateEvent>(stateStream(head.state), first)) {
    if (event.runId !== id || !TAKING_A_LOCK.includes(event.type)) events++;
    if (makesVersion(event)) versions.push(event);
    if (event.runId !== id) continue;
    if (event.type === 'StateWritten') written = event.data.written.document;
    if (event.type === 'StateRecovered') recovered = event.data.records;
    if (event.type === 'RecoveryReported') recoveries.push(event);
  }
  return { events, versions, written, recovered, recoveries };
}
