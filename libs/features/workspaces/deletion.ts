import { LedgerError, type Principal } from '#core';
import { commitToState, currentVersion, type StateHead } from '#features/states';
import type { Ledger } from '#store';
import { parseAddress } from '#terraform';
import { freeName } from './binding.js';
import { decideDeletion, defaultStateOf } from './domain/workspace.js';

/** Only the engine can tell for an encrypted state, and it has looked. */
async function managesObjects({ files }: Ledger, head: StateHead): Promise<boolean> {
  const current = currentVersion(head);
  const state = current && (await files.load(current.document)).state;
  return (
    state?.kind === 'readable' &&
    state.entries.some(({ address }) => parseAddress(address).mode === 'managed')
  );
}

/** The state's history stays. A name that was bound to it becomes free. */
export async function deleteWorkspace(
  ledger: Ledger,
  caller: Principal,
  { state, force }: { readonly state: string; readonly force: boolean },
): Promise<void> {
  const { events } = await commitToState(ledger, state, caller, async (head) => {
    const events = decideDeletion(head);
    if (force || !(await managesObjects(ledger, head))) return events;
    throw new LedgerError('conflict', 'workspace_not_empty', `${state} still manages objects.`, {
      remedy: 'Destroy them first, or add -force.',
    });
  });
  const deleted = events.find((event) => event.type === 'WorkspaceDeleted');
  if (deleted) await freeName(ledger, caller, defaultStateOf(deleted.data), state);
}
