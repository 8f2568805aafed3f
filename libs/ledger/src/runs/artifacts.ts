import { LedgerError, type PayloadRef, type Principal } from '#core';
import type { RunEvent } from '#domain';
import type { ArtifactKind, ChangeCounts } from '#recording';
import { PlanFile, readPlan, type Plan } from '#terraform';
import type { Ledger } from '../ledger.js';
import type { LoadedRun } from './run-streams.js';
import { ownRun } from './run-tokens.js';

function countChanges({ changes }: Plan): ChangeCounts {
  const counts = new Map<string, number>();
  for (const { action, movedFrom, importing } of changes) {
    const kinds = [action !== 'no-op' && action.slice(0, 40), movedFrom && 'move', importing && 'import'];
    for (const kind of kinds) if (kind) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return Object.fromEntries(counts);
}

export async function storeArtifact(
  ledger: Ledger,
  caller: Principal,
  id: string,
  kind: ArtifactKind,
  bytes: Buffer,
): Promise<void> {
  const run = ownRun(caller, id);
  // The backend's settings cannot be taken out of an encrypted plan, and the server could not use it.
  if (kind === 'plan-file' && !PlanFile.isReadable(bytes)) return;
  const changes = kind === 'plan-json' ? countChanges(readPlan(bytes.toString())) : undefined;
  const kept = kind === 'plan-file' ? PlanFile.open(bytes).withoutBackend() : bytes;
  let payload: PayloadRef | undefined;
  await ledger.runs.commit(run, caller.actor, async (head): Promise<RunEvent[]> => {
    if (head.base) {
      const message = 'The plan of a run cannot change once its apply has started.';
      throw new LedgerError('conflict', 'apply_started', message);
    }
    // A conflict repeats the decision, and a plan is too large to store twice.
    payload ??= await (await ledger.runs.vault(head)).putPacked(kept);
    return [{ type: 'ArtifactStored', data: { kind, payload, changes } }];
  });
}

/** Unredacted, so the read is recorded. */
export async function readArtifact(
  ledger: Ledger,
  caller: Principal,
  { id, head }: LoadedRun,
  kind: ArtifactKind,
): Promise<Buffer> {
  const payload = head.artifacts[kind];
  if (!payload) throw new LedgerError('not-found', 'no_artifact', `Run ${id} has no ${kind}.`);
  const bytes = await ledger.vaults.get(payload);
  await ledger.states.recordRawRead(head.state, caller, { via: kind, run: id });
  return bytes;
}
