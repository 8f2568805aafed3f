import { parseAddress, withTaint, type Address, type DraftObject, type StateDraft } from '#terraform';
import {
  allHaveSameContent,
  contradict,
  distinctIdOf,
  haveSameContent,
  haveSameId,
} from './compare-objects.js';
import type { Folded } from './fold.js';
import { makePendingMoves } from './moves.js';
import type { PlannedRun } from './planned-run.js';

export interface Conflict {
  readonly address: string;
  /**
   * `both-changed`: a later write changed the object too. `held-elsewhere`: a later write has the run's
   * object at another address.
   */
  readonly cause: 'both-changed' | 'held-elsewhere';
  /** What the run left there and the merged state lacks; none if it deleted the object. */
  readonly unmerged: readonly DraftObject[];
  /** What is held elsewhere has the id of an object that the run created, but other values. */
  readonly unsure?: boolean;
}

export interface MergeSides {
  readonly plan: PlannedRun;
  readonly folded: Folded;
  /** The fold of the records that an earlier recovery merged, if there was one. */
  readonly earlier: Folded | undefined;
  /** The version that the run last read or wrote; undefined when the state was empty. */
  readonly base: StateDraft | undefined;
  readonly current: StateDraft;
  /** Results before this record were merged by an earlier recovery. */
  readonly since: number;
  /** Conflicts before this record were reported by an earlier recovery. */
  readonly reported: number;
}

/**
 * Puts a run's results onto a version that someone else has written since. Only results are carried over,
 * and the moves with them: what the run merely refreshed or imported, the next plan does again. In a conflict
 * the current version wins.
 */
export function mergeOnto(sides: MergeSides): { state: StateDraft; conflicts: Conflict[] } {
  const { plan, folded, earlier, base, current, since, reported } = sides;
  const state = current.copy();
  const conflicts: Conflict[] = [];
  let hasPlaced = false;
  const added = current
    .addresses()
    .filter((address) => (base?.at(address).length ?? 0) === 0)
    .map((address) => ({ ...parseAddress(address), objects: current.at(address) }));

  for (const [address, lastRecord] of folded.touched) {
    if (lastRecord < reported) continue;
    const movedFrom = plan.change(address)?.movedFrom ?? address;
    const placeIn = (draft: StateDraft): string =>
      draft.at(address).length > 0 || plan.prior.at(movedFrom).length > 0 ? address : movedFrom;
    const ours = folded.state.at(address);
    const theirs = current.at(placeIn(current));
    // A late result goes onto what the earlier recovery wrote, which has the plan's refreshed values.
    const recovered = lastRecord >= since ? earlier?.state.at(address) : undefined;
    const before = (earlier?.touched.has(address) && recovered) || (base?.at(placeIn(base)) ?? []);
    if (isLeftBehind(sides, address, movedFrom)) state.set(movedFrom, []);
    if (allHaveSameContent(ours, theirs) || allHaveSameContent(ours, before)) continue;

    const copies = theirs.length === 0 ? copiesAmong(added, address, ours) : [];
    if (copies.length > 0) {
      const unsure = mayBeAnother(sides, address, copies);
      conflicts.push({ address, cause: 'held-elsewhere', unmerged: ours, unsure });
    } else if (
      allHaveSameContent(theirs, before) ||
      (recovered && allHaveSameContent(theirs, recovered)) ||
      onlyChangedWhatIsGone(sides, address, theirs, before)
    ) {
      // It was merged once, so the later write has undone it on purpose.
      if (lastRecord < since) continue;
      state.set(placeIn(current), []);
      state.set(address, ours);
      hasPlaced ||= ours.length > 0;
    } else {
      const unmerged = ours.filter((object) => !theirs.some((other) => haveSameContent(object, other)));
      conflicts.push({ address, cause: 'both-changed', unmerged });
    }
  }
  if (hasPlaced) makePendingMoves(state, plan);
  return { state, conflicts };
}

/** OpenTofu's snapshot has a moved object at its old address too, and a later write may have kept both. */
function isLeftBehind({ plan, base, current }: MergeSides, address: string, movedFrom: string): boolean {
  return (
    movedFrom !== address &&
    plan.prior.at(movedFrom).length === 0 &&
    [base, current].every((state) => state?.at(address).length) &&
    allHaveSameContent(current.at(movedFrom), base?.at(movedFrom) ?? [])
  );
}

/** A later write may have refreshed, tainted or dropped the very object that the run deleted or found gone. */
function onlyChangedWhatIsGone(
  { plan, folded }: MergeSides,
  address: string,
  theirs: readonly DraftObject[],
  before: readonly DraftObject[],
): boolean {
  const ours = folded.state.find(address);
  const isGone = plan.plannedDeletesAt(address).length > 0 || plan.prior.at(address).length === 0;
  if (!isGone || (ours && before.some((old) => haveSameId(old, ours)))) return false;
  // If the run stopped between a replacement's destroy and its create, a later create may have reused the id.
  const trustsId = ours !== undefined || !plan.change(address)?.replaces;
  const isOld = (object: DraftObject, old: DraftObject): boolean =>
    haveSameContent(object, withTaint(old)) || (trustsId && haveSameId(old, object));
  return theirs.every((object) => before.some((old) => isOld(object, old)));
}

/** With two addresses for one real object, the engine would destroy it through the one that is orphaned. */
function copiesAmong(
  added: readonly (Address & { readonly objects: readonly DraftObject[] })[],
  address: string,
  ours: readonly DraftObject[],
): DraftObject[] {
  const { type } = parseAddress(address);
  const isOurs = (held: DraftObject): boolean =>
    ours.some((object) => (distinctIdOf(object) === undefined ? haveSameContent : haveSameId)(object, held));
  return added.flatMap((other) =>
    other.mode === 'managed' && other.type === type ? other.objects.filter(isOurs) : [],
  );
}

/** Other values mean another object, or the same one updated since. Only a person or a lookup can tell which. */
function mayBeAnother(
  { plan, folded }: MergeSides,
  address: string,
  copies: readonly DraftObject[],
): boolean {
  const isNew = plan.prior.find(address) === undefined || plan.change(address)?.replaces === true;
  const created = isNew ? folded.state.find(address) : undefined;
  return (
    created !== undefined &&
    copies.every((held) => contradict(created.instance.attributes, held.instance.attributes))
  );
}
