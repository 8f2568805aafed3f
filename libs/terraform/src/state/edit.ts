import { LedgerError } from '#core';
import { applySplices, Container, type Splice } from './json-splice.js';
import type { ReadableState, StateEntry } from './scanned-state.js';

/** Entries must be the state's own, each named once; only current objects can be tainted. */
export interface StateEdit {
  /** Decimal text. Saved plans go stale only when it rises. */
  readonly serial: string;
  readonly lineage?: string;
  readonly taint?: readonly StateEntry[];
  readonly untaint?: readonly StateEntry[];
  readonly remove?: readonly StateEntry[];
}

/** The state with the edit made and every other byte as it was. */
export function editState(state: ReadableState, edit: StateEdit): Buffer {
  const { taint = [], untaint = [], remove = [], lineage } = edit;
  const top = new Container(state.bytes, 0);
  const keepsLineage = lineage === undefined || lineage === state.lineage;
  return applySplices(state.bytes, [
    ...top.set('serial', edit.serial, ['version', 'terraform_version']),
    ...(keepsLineage
      ? []
      : top.set('lineage', JSON.stringify(lineage), ['version', 'terraform_version', 'serial'])),
    ...taint.flatMap((entry) => setTaint(state, entry, true)),
    ...untaint.flatMap((entry) => setTaint(state, entry, false)),
    ...(remove.length > 0 ? removeObjects(state, top, remove) : []),
  ]);
}

function setTaint(state: ReadableState, entry: StateEntry, tainted: boolean): Splice[] {
  const object = new Container(state.bytes, entry.start);
  if (state.formatVersion === 3) return object.member('primary')?.set('tainted', String(tainted)) ?? [];
  return tainted
    ? object.set('status', '"tainted"', ['index_key'])
    : object.remove(({ key }) => key === 'status');
}

/** A resource goes with its last object, as it does when the engine writes. */
function removeObjects(state: ReadableState, top: Container, entries: readonly StateEntry[]): Splice[] {
  if (state.formatVersion === 3) {
    throw new LedgerError('conflict', 'legacy_state', 'Objects cannot be removed from a state in format 3.', {
      remedy: 'Use "terraform state rm", which also upgrades the state to format 4.',
    });
  }
  const unwanted = new Set(entries.map((entry) => entry.start));
  const resources = top.member('resources');
  if (!resources) return [];
  const emptied = new Set<number>();
  const splices = resources.children.flatMap(({ start }) => {
    const instances = new Container(state.bytes, start).member('instances');
    const removals = instances?.remove((instance) => unwanted.has(instance.start)) ?? [];
    if (removals.length === 0 || removals.length !== instances?.children.length) return removals;
    emptied.add(start);
    return [];
  });
  return [...splices, ...resources.remove(({ start }) => emptied.has(start))];
}
