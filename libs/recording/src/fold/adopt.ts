import { withDeposedKey, withTaint, type DraftObject, type PlanFile, type StateDraft } from '#terraform';
import type { RecordedObject } from '../records.js';
import { isSameObject } from './compare-objects.js';
import { derivedDeposedKey } from './deposed-key.js';
import { makePendingMoves } from './moves.js';
import { PlannedRun } from './planned-run.js';

export interface ObjectToAdopt {
  readonly address: string;
  readonly object: RecordedObject;
  readonly tainted: boolean;
}

interface Placement {
  /** The object that held the address was kept as a deposed one. */
  readonly deposes: boolean;
  readonly refused?: string;
}

/** Puts found objects into a state as the engine would have, had their creates been answered. */
export class Adopter {
  private readonly plan: PlannedRun;

  constructor(file: PlanFile) {
    this.plan = new PlannedRun(file);
  }

  /** For a state that has no version. The plan's prior state already has the outputs that it was going to write. */
  emptyState(): StateDraft {
    const state = this.plan.prior.copy({ outputs: {}, check_results: null });
    for (const address of state.addresses()) state.set(address, []);
    return state;
  }

  /** Changes `state`. If the object is refused, only the plan's moves are made. */
  place(state: StateDraft, { address, object, tainted }: ObjectToAdopt): Placement {
    const change = this.plan.change(address);
    if (!change) return { deposes: false, refused: `the plan of its run does not create ${address}` };
    const { movedFrom } = change;
    const placeNow = (): string => (state.at(address).length === 0 ? (movedFrom ?? address) : address);
    const stored = placeNow();
    // A run that was dismissed has not made its moves.
    makePendingMoves(state, this.plan);
    const from = placeNow();
    const occupant = state.find(from);
    const old = this.plan.prior.find(address);
    const isOld = occupant !== undefined && isSameObject(occupant, old);
    if (occupant && !isOld && !(old === undefined && this.wasPlannedFrom(occupant, [from, movedFrom]))) {
      const refused = `${stored} holds another object now, so this one is a duplicate. Delete it, or import it elsewhere`;
      return { deposes: false, refused };
    }

    // Without create_before_destroy the old object is already destroyed, and a second destroy might hit the new one.
    const adopted = this.plan.objectOf(address, object);
    const deposes = isOld && change.createsFirst && !isSameObject(occupant, adopted);
    const kept = state.at(from).filter((held) => held !== occupant);
    state.set(from, []);
    state.set(address, kept);
    if (deposes) state.put(address, withDeposedKey(occupant, derivedDeposedKey(address, kept)));
    state.put(address, tainted ? withTaint(adopted) : adopted);
    return { deposes };
  }

  /** An object that is in the state before the refresh, and not in the prior state, was found to be gone. */
  private wasPlannedFrom(object: DraftObject, addresses: readonly (string | undefined)[]): boolean {
    const { previous } = this.plan;
    return addresses.some((address) => address !== undefined && isSameObject(object, previous.find(address)));
  }
}
