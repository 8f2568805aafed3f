import { LedgerError } from '#core';
import type { Draft, ObjectList, ObjectName, StateHead } from '#domain';
import type { HashedBytes, Vault } from '#store';
import { OrphanFinder, type Orphan } from '#terraform';
import type { Ledger } from '../ledger.js';
import { listObjects } from './drafts.js';

function removedBy({ consequences }: Draft): ObjectList | undefined {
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

/** Drafts a version, in which a recorded run's plan tells which of the removed objects were orphans. */
export async function draftOfRun(
  { runs, states }: Ledger,
  name: string,
  head: StateHead,
  upload: HashedBytes,
  runId: string | undefined,
): Promise<Draft> {
  const draft = await states.draft(name, head, upload);
  if (runId === undefined || !removedBy(draft)) return draft;
  try {
    const json = (await runs.find(runId))?.head.artifacts['plan-json'];
    const finder = json && new OrphanFinder(await runs.plan(json));
    return finder
      ? await withOrphans(await states.vault(name, head), draft, (address) => finder.find(address))
      : draft;
  } catch (error) {
    // A plan that cannot be read must not stop the state from being saved.
    if (error instanceof LedgerError) return draft;
    throw error;
  }
}
