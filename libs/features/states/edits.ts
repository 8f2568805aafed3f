import type { EditOutcome, EditTerms, RollbackOutcome } from '#contract';
import { LedgerError } from '#core';
import { hashed, type Ledger } from '#store';
import { editState, type Orphan, type ReadableState, type StateEntry } from '#terraform';
import { nextSerial, requireEditable, requireReadable, taintChanges } from './domain/editing.js';
import type { VersionFacts } from './domain/events.js';
import { versionEvents } from './domain/writing.js';
import { draftVersion, withOrphans } from './drafts.js';
import { commitEdit, requireEditableHere } from './staging.js';
import { sealNote, stateVault, type Caller } from './state-streams.js';

export interface TaintEdit extends EditTerms {
  readonly operation: 'taint' | 'untaint';
  /** Chooses among the objects of the version that the decision sees. */
  readonly select: (entries: readonly StateEntry[]) => StateEntry[];
}

interface ObjectEdit extends Omit<TaintEdit, 'operation'> {
  readonly operation: TaintEdit['operation'] | 'forget';
  readonly orphans?: ReadonlyMap<string, Orphan>;
}

async function loadReadable({ files }: Ledger, { document, version }: VersionFacts): Promise<ReadableState> {
  return requireReadable((await files.load(document)).state, version);
}

export function setTaint(
  ledger: Ledger,
  name: string,
  caller: Caller,
  edit: TaintEdit,
): Promise<EditOutcome> {
  const select: TaintEdit['select'] = (entries) =>
    taintChanges(edit.select(entries), edit.operation === 'taint');
  return editObjects(ledger, name, caller, { ...edit, select });
}

/** An orphan's deposed objects go with it, as they do with `terraform state rm`. */
export function forgetOrphans(
  ledger: Ledger,
  name: string,
  caller: Caller,
  chosen: readonly Orphan[],
  terms: EditTerms,
): Promise<EditOutcome> {
  const orphans = new Map(chosen.map((orphan) => [orphan.address, orphan]));
  const select: TaintEdit['select'] = (entries) => entries.filter(({ address }) => orphans.has(address));
  return editObjects(ledger, name, caller, { ...terms, operation: 'forget', select, orphans });
}

/** Makes a version in which only the selected objects and the serial differ, unless none would. */
async function editObjects(
  ledger: Ledger,
  name: string,
  caller: Caller,
  edit: ObjectEdit,
): Promise<EditOutcome> {
  const { operation } = edit;
  let changed: StateEntry[] = [];
  const { head, staged } = await commitEdit(ledger, name, caller, edit, async (head) => {
    // Even "nothing to change" would be a claim about a copy.
    if (!edit.stage) requireEditableHere(head);
    const latest = requireEditable(head, edit.expectedVersion);
    if (head.deleted) {
      throw new LedgerError('conflict', 'state_deleted', `${name} is deleted.`, {
        remedy: `Bring it back with: tfledger rollback ${latest.version}`,
      });
    }
    const state = await loadReadable(ledger, latest);
    changed = edit.select(state.entries);
    if (changed.length === 0) return [];

    const bytes = editState(state, {
      serial: nextSerial(head),
      [operation === 'forget' ? 'remove' : operation]: changed,
    });
    const draft = await withOrphans(
      await stateVault(ledger, name, head),
      await draftVersion(ledger, name, head, await hashed(bytes)),
      (address) => edit.orphans?.get(address),
    );
    const note = await sealNote(ledger, name, head, edit.reason);
    return versionEvents(head, draft, (written) => ({
      type: 'StateEdited',
      data: { written, operation, note },
    }));
  });
  return {
    version: head.latest?.version ?? 0,
    objects: changed.map(({ address, deposed }) => ({ address, deposed })),
    staged,
  };
}

/** Appends the bytes of `old`, with a new serial and the current lineage, if any. The current version may be opaque. */
export async function rollBack(
  ledger: Ledger,
  name: string,
  caller: Caller,
  old: VersionFacts,
  terms: EditTerms,
): Promise<RollbackOutcome> {
  const { head, staged } = await commitEdit(ledger, name, caller, terms, async (head) => {
    const { lineage } = requireEditable(head, terms.expectedVersion);
    const bytes = editState(await loadReadable(ledger, old), { serial: nextSerial(head), lineage });
    const draft = await draftVersion(ledger, name, head, await hashed(bytes));
    const note = await sealNote(ledger, name, head, terms.reason);
    return versionEvents(head, draft, (written) => ({
      type: 'StateRolledBack',
      data: { written, operation: 'rollback', to: old.version, note },
    }));
  });
  return { version: head.latest?.version ?? 0, staged };
}
