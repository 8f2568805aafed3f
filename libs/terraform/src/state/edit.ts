import { deposedKey } from './draft-object.js';
import type { ReadableState, StateEntry } from './scanned-state.js';
import { StateDraft } from './state-draft.js';

export interface StateEdit {
  readonly serial: string;
  readonly lineage?: string;
  readonly taint?: readonly StateEntry[];
  readonly untaint?: readonly StateEntry[];
  readonly remove?: readonly StateEntry[];
}

export function editState(state: ReadableState, edit: StateEdit): Buffer {
  const draft = StateDraft.of(state);
  for (const { address } of edit.taint ?? []) draft.setTaint(address, true);
  for (const { address } of edit.untaint ?? []) draft.setTaint(address, false);
  for (const { address, deposed } of edit.remove ?? [])
    draft.set(
      address,
      draft.at(address).filter((object) => deposedKey(object) !== deposed),
    );
  return draft.toNextVersion(edit.serial, edit.lineage);
}
