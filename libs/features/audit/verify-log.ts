import type { VerifyReport } from '#contract';
import { formatCheckpoint, verifyChain, type Checkpoint, type EventStore } from '#store';

export async function verifyLog(
  store: EventStore,
  chainKey: Buffer,
  earlier?: Checkpoint,
): Promise<VerifyReport> {
  const { events, hash, streams, faults, checkpointProblem } = await verifyChain(store, chainKey, earlier);
  const ok = faults.length === 0 && checkpointProblem === undefined;
  return { ok, events, streams, faults, checkpoint: formatCheckpoint({ events, hash }), checkpointProblem };
}
