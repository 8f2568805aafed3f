import type { ImportOutcome } from '#contract';
import { hashed, inSlices, type Ledger } from '#store';
import { readImportable } from '#terraform';
import { currentVersion } from './domain/head.js';
import { requireImportable, versionEvents } from './domain/writing.js';
import { digestOf, draftVersion } from './drafts.js';
import { commitToState, stateVault, type Caller } from './state-streams.js';

export interface ImportRequest {
  readonly file: Buffer;
  /** When the file was written, ISO 8601. */
  readonly time?: string;
  /** The same for every file of one import, so that an interrupted one can go on. By default the file stands alone. */
  readonly batch?: string;
  readonly replace: boolean;
  /** Whether more files follow. With `replace`, the last file becomes current even if history has it. */
  readonly more: boolean;
}

/** Finds the version of the state that has a digest, among all that are committed. */
export type DigestLookup = (digest: string) => Promise<number | undefined>;

export async function importState(
  ledger: Ledger,
  name: string,
  caller: Caller,
  request: ImportRequest,
  findVersion: DigestLookup,
): Promise<ImportOutcome> {
  const { bytes } = await inSlices(readImportable(request.file, ledger.limits.maxDepth));
  const upload = await hashed(bytes);

  let known: number | undefined;
  let previousLineage: string | undefined;
  const { head } = await commitToState(ledger, name, caller, async (head) => {
    const vault = await stateVault(ledger, name, head);
    const digest = digestOf(vault, upload);
    const batch = vault.fingerprint(`import:${request.batch ?? digest}`);
    // Once an earlier file of this import is current, skipping the last would leave the state in its past.
    const movesHead = request.replace || head.deleted === true || head.importBatch === batch;
    const current = currentVersion(head);
    if (current?.digest === digest) known = current.version;
    else known = movesHead && !request.more ? undefined : await findVersion(digest);
    if (known !== undefined) return [];

    previousLineage = head.latest?.lineage;
    requireImportable(head, { batch, replace: request.replace });
    return versionEvents(head, await draftVersion(ledger, name, head, upload), (written) => ({
      type: 'StateImported',
      data: { written, batch, fileTime: request.time },
    }));
  });
  if (known !== undefined) return { imported: false, version: known };
  const { version = 0, lineage } = head.latest ?? {};
  const lineageChange =
    previousLineage && lineage && previousLineage !== lineage
      ? { from: previousLineage, to: lineage }
      : undefined;
  return { imported: true, version, lineageChange };
}
