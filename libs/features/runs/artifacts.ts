import { LedgerError, stringifyJson, type PayloadRef, type Principal } from '#core';
import type { ArtifactKind, ChangeCounts } from '#recording';
import type { Reader } from '#redaction';
import type { Ledger, Vault } from '#store';
import { aroundTimestamp, PlanFile, planFileParts, planJsonParts, readPlan, type Plan } from '#terraform';
import type { RunEvent } from './domain/events.js';
import { findRecordedRun } from './list-runs.js';
import { runsOf } from './run-streams.js';
import { ownRun } from './run-tokens.js';

function countChanges({ changes }: Plan): ChangeCounts {
  const counts = new Map<string, number>();
  for (const { action, movedFrom, importing } of changes) {
    const kinds = [action !== 'no-op' && action.slice(0, 40), movedFrom && 'move', importing && 'import'];
    for (const kind of kinds) if (kind) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return Object.fromEntries(counts);
}

async function putArtifact(vault: Vault, kind: ArtifactKind, bytes: Buffer): Promise<PayloadRef> {
  const parts = kind === 'plan-file' ? planFileParts(bytes) : planJsonParts(bytes);
  const payload = (await vault.putShared(parts, bytes.length)) ?? (await vault.putPacked(bytes));
  if (kind === 'plan-file') return payload;
  const [before, , after] = aroundTimestamp(bytes);
  return { ...payload, fingerprint: await vault.fingerprintAll([before, after]) };
}

async function isStored({ vaults }: Ledger, stored: PayloadRef | undefined, bytes: Buffer): Promise<boolean> {
  return stored !== undefined && (await vaults.get(stored)).equals(bytes);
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
  await runsOf(ledger).commit(run, caller.actor, async (head): Promise<RunEvent[]> => {
    if (head.base ?? head.continued ?? head.clearance) {
      const message = 'The plan of a run cannot change once it could be approved, or its apply has started.';
      throw new LedgerError('conflict', 'apply_started', message);
    }
    // A late repeat must not look like another plan to an approval that is being compared with it.
    if (await isStored(ledger, head.artifacts[kind], kept)) return [];
    // A conflict repeats the decision, and a plan is too large to store twice.
    payload ??= await putArtifact(await runsOf(ledger).vault(head), kind, kept);
    return [{ type: 'ArtifactStored', data: { kind, payload, changes } }];
  });
}

export async function readArtifact(
  reader: Reader,
  query: { readonly id: string; readonly kind: ArtifactKind },
): Promise<Buffer> {
  const { id, head } = await findRecordedRun(reader, query.id);
  const payload = head.artifacts[query.kind];
  if (!payload) throw new LedgerError('not-found', 'no_artifact', `Run ${id} has no ${query.kind}.`);
  return reader.on(head.state).openRaw(({ vaults }) => vaults.get(payload), { via: query.kind, run: id });
}

/** A RawRecording. */
export async function readRecording(reader: Reader, { id }: { readonly id: string }): Promise<Buffer> {
  const run = await findRecordedRun(reader, id);
  const { records } = await reader
    .on(run.state)
    .openRaw((ledger) => runsOf(ledger).history(run), { via: 'recording', run: run.id });
  return Buffer.from(stringifyJson({ records }));
}
