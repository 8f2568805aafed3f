import { hasCode, type DocumentRef } from '#core';
import { inSlices, type HashedBytes, type Ledger, type StateFile, type StateFiles, type Vault } from '#store';
import { readImportable, type Orphan, type ScannedState } from '#terraform';
import { consequencesOf } from './domain/consequences.js';
import type { ObjectList, ObjectName, StateContent } from './domain/events.js';
import { readableDocument, type StateHead } from './domain/head.js';
import type { Draft } from './domain/writing.js';
import { stateVault } from './state-streams.js';

const MAX_LISTED_CHARACTERS = 4096;

/** An odd file must not make its event too large to append. */
const MAX_LABEL_LENGTH = 200;

export function digestOf(
  vault: Vault,
  { bytes, md5 }: { readonly bytes: Pick<Buffer, 'length'>; readonly md5: Buffer },
): string {
  return vault.fingerprint(`file:${bytes.length}:${md5.toString('hex')}`);
}

export async function listObjects(vault: Vault, objects: readonly ObjectName[]): Promise<ObjectList> {
  let characters = 0;
  const first = objects.filter(({ address }) => (characters += address.length) <= MAX_LISTED_CHARACTERS);
  const all =
    first.length < objects.length ? await vault.put(Buffer.from(JSON.stringify(objects))) : undefined;
  return { count: objects.length, first, all };
}

function contentOf(vault: Vault, { document, state }: StateFile): StateContent {
  return {
    document: document.ref,
    size: document.bytes.length,
    digest: digestOf(vault, document),
    serial: state.serial,
    lineage: state.lineage?.slice(0, MAX_LABEL_LENGTH),
    ...(state.kind === 'opaque'
      ? { opaque: state.reason }
      : { engineVersion: state.engineVersion?.slice(0, MAX_LABEL_LENGTH) }),
  };
}

/** Damage to an old version must not stop a new one from being saved. */
async function loadIfIntact(files: StateFiles, ref: DocumentRef | undefined): Promise<StateFile | undefined> {
  try {
    return ref && (await files.load(ref));
  } catch (error) {
    if (hasCode(error, 'payload_damaged')) return undefined;
    throw error;
  }
}

/** Scans a file that is not stored yet, and fails if it is not a state. */
export async function scanBeside(
  { files, limits }: Ledger,
  head: StateHead,
  file: Buffer,
): Promise<ScannedState> {
  const parent = await loadIfIntact(files, readableDocument(head));
  return inSlices(readImportable(file, limits.maxDepth, parent?.state));
}

/** Stores a file beside the state's history, ready for an event to make it a version or keep it as rejected. */
export async function draftVersion(
  ledger: Ledger,
  name: string,
  head: StateHead,
  upload: HashedBytes,
  scanned?: ScannedState,
): Promise<Draft> {
  const { files } = ledger;
  const vault = await stateVault(ledger, name, head);
  const parent = await loadIfIntact(files, readableDocument(head));
  const file = await files.store(vault, upload, parent, scanned);
  const previous = parent?.state.kind === 'readable' ? parent.state : undefined;
  const found = file.state.kind === 'readable' ? await inSlices(consequencesOf(previous, file.state)) : [];

  const consequences = [];
  for (const [type, objects] of found) {
    consequences.push({ type, objects: await listObjects(vault, objects) });
  }
  return { content: contentOf(vault, file), consequences };
}

export function removedBy({ consequences }: Draft): ObjectList | undefined {
  return consequences.find(({ type }) => type === 'ResourceRemoved')?.objects;
}

/** The draft, with an OrphanRemoved for those of its removed objects that are orphans. */
export async function withOrphans(
  vault: Vault,
  draft: Draft,
  find: (address: string) => Orphan | undefined,
): Promise<Draft> {
  const { first = [], all } = removedBy(draft) ?? {};
  const removed = all ? await vault.getJson<ObjectName[]>(all) : first;
  const orphans = removed.flatMap(({ address, deposed }) => {
    const orphan = deposed === undefined ? find(address) : undefined;
    return orphan ? [{ address, reason: orphan.reason }] : [];
  });
  if (orphans.length === 0) return draft;
  const objects = await listObjects(vault, orphans);
  return { ...draft, consequences: [...draft.consequences, { type: 'OrphanRemoved', objects }] };
}
