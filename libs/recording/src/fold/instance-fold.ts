import { deposedKey, equalIgnoringOrder, withDeposedKey, withTaint, type DraftObject } from '#terraform';
import type { Mutation } from '../mutations.js';
import type { RecordedObject } from '../records.js';
import { derivedDeposedKey } from './deposed-key.js';
import type { PlannedRun } from './planned-run.js';
import type { Snapshot } from './snapshot.js';

export type DoubtCause = 'unanswered' | 'unattributed' | 'untapped';
export type NoteKind = 'provisioner-unfinished' | 'wait-unfinished' | 'inputs-unknown';

/** What became of one mutation. */
export interface Verdict {
  readonly doubt?: DoubtCause;
  readonly notes?: readonly NoteKind[];
}

const tookEffect = ({ outcome }: Mutation): boolean => outcome === 'succeeded' || outcome === 'waiting';

/**
 * The objects at one address during a run: those of the prior state that are left, and the one that the run
 * wrote. They are told apart by where they came from, never by what they hold.
 */
export class InstanceFold {
  /** Each object of the prior state that has not been deleted, and what it holds now. */
  private readonly left: Map<DraftObject, DraftObject>;
  private written: DraftObject | undefined;
  private isDeposed: boolean;

  constructor(
    private readonly address: string,
    private readonly mutations: readonly Mutation[],
    private readonly plan: PlannedRun,
    private readonly snapshot: Snapshot,
  ) {
    this.left = new Map(plan.prior.at(address).map((old) => [old, old]));
    this.isDeposed = snapshot.deposed(address) !== undefined;
  }

  /** For an address at which the engine may have saved a result that the recording lacks. */
  startFromSnapshot(): void {
    const { address, snapshot } = this;
    this.written = snapshot.written(address);
    for (const old of this.left.keys()) {
      const saved = snapshot.deposed(address, deposedKey(old));
      if (snapshot.lacks(address, old)) this.left.delete(old);
      else if (saved) this.left.set(old, withDeposedKey(saved, deposedKey(old)));
    }
  }

  apply(mutation: Mutation): Verdict {
    const verdict = mutation.operation === 'delete' ? this.delete(mutation) : this.write(mutation);
    // A `terraform_data` has no object outside the state.
    return this.plan.isBuiltIn(this.address) ? { notes: verdict.notes } : verdict;
  }

  get objects(): DraftObject[] {
    const { address, written } = this;
    const isDeposed = written ? this.plan.change(address)?.createsFirst : this.isDeposed;
    const old = [...this.left.values()].flatMap((object) => {
      if (deposedKey(object) !== undefined) return [object];
      if (isDeposed) return [withDeposedKey(object, this.newDeposedKey())];
      return written ? [] : [object];
    });
    return written ? [written, ...old] : old;
  }

  private write(mutation: Mutation): Verdict {
    const { operation, outcome } = mutation;
    const object = this.resultOf(mutation);
    if (!object) {
      // The engine makes the deposed object current again when its replacement fails.
      if (outcome === 'failed' && !mutation.reachedProvisioner) this.isDeposed = false;
      return this.withoutResult(mutation);
    }
    const isCreate = operation === 'create';
    const hasFailed = outcome === 'failed' || mutation.report?.event === 'apply_errored';
    const isUnfinished = !hasFailed && !mutation.report && this.plan.isProvisioned(this.address);
    this.written = isCreate && (hasFailed || isUnfinished) ? withTaint(object) : object;
    const notes: NoteKind[] = isCreate && isUnfinished ? ['provisioner-unfinished'] : [];
    return { notes: outcome === 'waiting' ? [...notes, 'wait-unfinished'] : notes };
  }

  private resultOf(mutation: Mutation): DraftObject | undefined {
    const { address, plan, snapshot } = this;
    const recorded = mutation.answer?.object ?? this.builtInObject(mutation);
    if (!recorded)
      return (
        this.written ?? (snapshot.isFinal && tookEffect(mutation) ? snapshot.current(address) : undefined)
      );
    if (!recorded.value) return undefined;
    // The entry that the engine saved wins, since the engine may know of a failure that was not recorded.
    const saved = snapshot.written(address);
    if (saved && equalIgnoringOrder(saved.instance.attributes, recorded.value)) return saved;
    return plan.objectOf(address, recorded);
  }

  private builtInObject(mutation: Mutation): RecordedObject | undefined {
    return this.plan.isBuiltIn(this.address) && tookEffect(mutation) && !this.written
      ? this.plan.builtInObject(this.address, mutation.report?.idValue)
      : undefined;
  }

  private withoutResult(mutation: Mutation): Verdict {
    if (mutation.outcome === 'pending') return { doubt: 'unanswered' };
    if (this.plan.isBuiltIn(this.address)) return { notes: tookEffect(mutation) ? ['inputs-unknown'] : [] };
    const exists = !mutation.answer?.object && (tookEffect(mutation) || mutation.reachedProvisioner);
    return exists ? { doubt: 'untapped' } : {};
  }

  private delete(mutation: Mutation): Verdict {
    const { call, outcome, answer } = mutation;
    // A call names its object. The engine's messages name only the address, so they have to be counted.
    const targets = call
      ? this.plan.prior.at(this.address).filter((old) => deposedKey(old) === call.deposed)
      : this.plan.plannedDeletesAt(this.address);
    const alike = call ? [mutation] : this.mutations.filter(({ operation }) => operation === 'delete');
    const done = alike.filter(tookEffect).length;
    if (done >= targets.length) for (const old of targets) this.left.delete(old);

    const gone = targets.filter((old) => !this.left.has(old)).length;
    if (outcome === 'pending') return gone < alike.length ? { doubt: 'unanswered' } : {};
    if (outcome !== 'failed') return gone < done ? { doubt: 'unattributed' } : {};
    const [attributes, [old]] = [answer?.object?.value, targets];
    if (old && attributes && this.left.has(old))
      this.left.set(old, { ...old, instance: { ...old.instance, attributes } });
    return {};
  }

  private newDeposedKey(): string {
    const saved = this.snapshot.deposed(this.address);
    return (saved && deposedKey(saved)) ?? derivedDeposedKey(this.address, this.plan.prior.at(this.address));
  }
}
