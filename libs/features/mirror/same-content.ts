import type { DocumentRef } from '#core';
import { changesBetween } from '#features/states';
import type { Ledger } from '#store';
import { isEncrypted, type ScannedState } from '#terraform';

/** The engine writes a state out anew when it pulls or pushes it, so bytes cannot decide. */
export async function hasSameObjects(
  { files }: Ledger,
  document: DocumentRef,
  found: ScannedState,
): Promise<boolean> {
  const { state } = await files.load(document);
  if (state.kind === 'opaque' || found.kind === 'opaque') return state.bytes.equals(found.bytes);
  return (await changesBetween(state, found)).length === 0;
}

/** By lineage, serial and content. Of an encrypted file and its pull, only the first two can be compared. */
export async function isSameVersion(
  ledger: Ledger,
  version: {
    readonly document: DocumentRef;
    readonly lineage?: string;
    readonly serial?: string;
    readonly opaque?: string;
  },
  found: ScannedState,
): Promise<boolean> {
  if (version.lineage !== found.lineage || version.serial !== found.serial) return false;
  return (
    isEncrypted(found) !== (version.opaque === 'encrypted') || hasSameObjects(ledger, version.document, found)
  );
}
