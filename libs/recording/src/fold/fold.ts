import { groupBy } from '#core';
import { equalIgnoringOrder, type StateDraft } from '#terraform';
import { mutationsOf, seenByTap, type Mutation } from '../mutations.js';
import type { RunRecord } from '../records.js';
import { InstanceFold, type DoubtCause, type NoteKind } from './instance-fold.js';
import type { PlannedRun } from './planned-run.js';
import { Snapshot, type SavedVersion } from './snapshot.js';
import { unsavedUnattributed } from './unattributed.js';

export type { DoubtCause, NoteKind };

export interface FoldInput {
  readonly plan: PlannedRun;
  readonly tapped: boolean;
  /** From the run's first. Give fewer to see the state at an earlier moment. */
  readonly records: readonly RunRecord[];
  readonly saved?: SavedVersion;
}

export interface Folded {
  readonly state: StateDraft;
  /** The addresses with a result, each with the number of the last record about it. */
  readonly touched: Map<string, number>;
  /** Mutations whose effect the state may lack. */
  readonly doubts: { readonly mutation: Mutation; readonly cause: DoubtCause }[];
  readonly notes: { readonly address: string; readonly kind: NoteKind }[];
}

/**
 * The state that the engine held in memory after these records: the plan's prior state with each result
 * applied. The engine sees no result of a call before it is recorded, so what the engine saved adds something
 * only where the tap sees no calls, or where records did not reach the server.
 */
export function foldRecording({ plan, saved, records, tapped }: FoldInput): Folded {
  const tapSees = seenByTap(records, tapped, (address) => plan.providerSource(address));
  const mutations = mutationsOf(records, tapSees);
  const changes = mutations.filter(({ operation }) => operation !== 'invoke');
  const isAttributed = ({ address }: Mutation): boolean => address !== undefined && plan.covers(address);
  const byAddress = groupBy(changes.filter(isAttributed), ({ address = '' }) => address);
  const unattributed = changes.filter((change) => !isAttributed(change));
  const snapshot = new Snapshot(plan.prior, saved);
  const folded: Folded = { state: plan.prior.copy(), touched: new Map(), doubts: [], notes: [] };
  const causes = new Map<Mutation, DoubtCause | undefined>();

  const others = saved ? [...plan.prior.addresses(), ...snapshot.addresses()] : [];
  for (const address of new Set([...byAddress.keys(), ...others])) {
    const own = byAddress.get(address) ?? [];
    const fold = new InstanceFold(address, own, plan, snapshot);
    if (own.length === 0 || unattributed.length > 0 || !own.every(hasResult)) fold.startFromSnapshot();
    const movedFrom = plan.change(address)?.movedFrom ?? address;
    if (movedFrom !== address && snapshot.misplaces(address, movedFrom)) folded.touched.set(address, 0);
    for (const mutation of own) {
      const { doubt, notes = [] } = fold.apply(mutation);
      causes.set(mutation, doubt);
      folded.notes.push(...notes.map((kind) => ({ address, kind })));
      if (notes.length > 0 || changedTheState(mutation, snapshot.deposed(address) !== undefined))
        folded.touched.set(address, Math.max(mutation.lastRecord, folded.touched.get(address) ?? 0));
    }
    folded.state.set(address, []);
    for (const object of fold.objects) folded.state.put(address, object);
  }

  for (const mutation of unsavedUnattributed(unattributed, byAddress, plan, snapshot))
    causes.set(mutation, 'unattributed');
  for (const mutation of mutations) {
    const isOpen = mutation.outcome === 'pending' && !causes.has(mutation);
    const cause = isOpen ? 'unanswered' : causes.get(mutation);
    if (cause) folded.doubts.push({ mutation, cause });
  }
  return folded;
}

function hasResult({ answer }: Mutation): boolean {
  return answer?.object !== undefined;
}

/** A failed change counts only if it returned other values, or makes an object that was saved as deposed current again. */
function changedTheState({ outcome, call, answer }: Mutation, isSavedAsDeposed: boolean): boolean {
  if (outcome !== 'failed') return outcome !== 'pending';
  const left = answer?.object?.value;
  return isSavedAsDeposed || (!!left && !equalIgnoringOrder(left, call?.request?.prior?.value));
}
