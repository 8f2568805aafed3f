import { createHash } from 'node:crypto';
import type { RecordedObject, RunRecord } from '#api';
import type { JsonValue } from '#core';
import { mutationsOf, seenByTap, type Mutation } from './mutations.js';
import type { PlannedRun } from './planned-run.js';
import {
  deposedKey,
  idOf,
  isTainted,
  sameAttributes,
  type DraftObject,
  type StateDraft,
} from './state-draft.js';

export interface Recording {
  readonly plan: PlannedRun;
  readonly tapped: boolean;
  /** From the run's first. Give fewer to see the state at an earlier moment. */
  readonly records: readonly RunRecord[];
  /** The last version that the engine saved during the apply, if it saved any. */
  readonly saved?: StateDraft;
}

export type DoubtCause = 'unanswered' | 'unattributed' | 'untapped';
export type NoteKind = 'provisioner-unfinished' | 'wait-unfinished' | 'inputs-unknown';

export interface Folded {
  readonly state: StateDraft;
  /** The addresses with a result, each with the number of the last record about it. */
  readonly touched: Map<string, number>;
  /** Mutations whose effect the state may lack. */
  readonly doubts: { readonly mutation: Mutation; readonly cause: DoubtCause }[];
  readonly notes: { readonly address: string; readonly kind: NoteKind }[];
}

/**
 * The state that the engine held in memory after these records. Every step leaves alone what is already
 * done, so it gives the same objects from a state saved at any point of the run as from the plan's.
 */
export function foldRecording({ plan, saved, records, tapped }: Recording): Folded {
  const fold = new Fold(plan, (saved ?? plan.prior).copy());
  const tapSees = seenByTap(records, tapped, (address) => plan.providerSource(address));
  for (const mutation of mutationsOf(records, tapSees)) fold.apply(mutation);
  const { state, touched, doubts, notes } = fold;
  return { state, touched, doubts, notes };
}

const attributesOf = (object: DraftObject | undefined): JsonValue | undefined => object?.instance.attributes;

class Fold implements Folded {
  readonly touched: Folded['touched'] = new Map();
  readonly doubts: Folded['doubts'] = [];
  readonly notes: Folded['notes'] = [];
  private readonly deleted = new Set<DraftObject>();

  constructor(
    private readonly plan: PlannedRun,
    readonly state: StateDraft,
  ) {}

  apply(mutation: Mutation): void {
    const { address, operation, outcome } = mutation;
    if (operation === 'invoke') {
      if (outcome === 'pending') this.doubts.push({ mutation, cause: 'unanswered' });
    } else if (address === undefined || !this.plan.covers(address)) {
      this.doubtStray(mutation);
    } else if (outcome === 'pending') {
      const mayHaveActed = !this.plan.isBuiltIn(address) && !this.isSaved(address, mutation);
      if (mayHaveActed) this.doubts.push({ mutation, cause: 'unanswered' });
    } else {
      this.touched.set(address, Math.max(mutation.lastRecord, this.touched.get(address) ?? 0));
      if (operation === 'delete') this.delete(address, mutation);
      else this.write(address, mutation);
    }
  }

  /** A call that belongs to no planned change is in doubt, unless it had no effect or the engine saved it. */
  private doubtStray(mutation: Mutation): void {
    const value = mutation.answer?.object?.value ?? null;
    if (mutation.outcome === 'pending') return void this.doubts.push({ mutation, cause: 'unanswered' });
    if (mutation.outcome === 'failed' && value === null) return;
    const holds = (attributes: JsonValue | undefined): boolean =>
      this.state
        .addresses()
        .some((address) =>
          this.state.at(address).some((held) => sameAttributes(attributesOf(held), attributes)),
        );
    const isSaved =
      value === null ? mutation.call && !holds(mutation.call.request?.prior?.value) : holds(value);
    if (!isSaved) this.doubts.push({ mutation, cause: 'unattributed' });
  }

  /** Whether a state saved during the run shows the effect, although the recording lacks the result. */
  private isSaved(address: string, mutation: Mutation): boolean {
    if (mutation.operation !== 'delete')
      return this.state.find(address) !== undefined && !this.isOld(address);
    const target = this.deletedBy(address, mutation);
    return target !== undefined && this.locate(address, target) === undefined;
  }

  private isOld(address: string): boolean {
    return sameAttributes(
      attributesOf(this.state.find(address)),
      attributesOf(this.plan.prior.find(address)),
    );
  }

  private write(address: string, mutation: Mutation): void {
    const object = mutation.answer?.object ?? this.unseenObject(address, mutation);
    if (!object?.value) return;
    const isCreate = mutation.operation === 'create';
    const existing = this.state.find(address);
    const wasTainted = !isCreate && existing !== undefined && isTainted(existing);
    const tainted = wasTainted || (isCreate && this.leavesTainted(address, mutation));
    if (mutation.outcome === 'waiting') this.notes.push({ address, kind: 'wait-unfinished' });

    if (isCreate) this.deposeOld(address);
    const isSaved = existing && !this.isOld(address) && sameAttributes(attributesOf(existing), object.value);
    // The engine's own entry is the better one, and the engine may know of a failure that was not recorded.
    if (isSaved && (isTainted(existing) || !tainted)) return;
    this.state.put(address, this.plan.objectOf(address, object, tainted));
  }

  private leavesTainted(address: string, { outcome, report }: Mutation): boolean {
    if (outcome === 'failed' || report?.event === 'apply_errored') return true;
    if (report !== undefined || !this.plan.isProvisioned(address)) return false;
    this.notes.push({ address, kind: 'provisioner-unfinished' });
    return true;
  }

  /** The object of a create or update that the tap did not see or could not read, where it can be known. */
  private unseenObject(address: string, mutation: Mutation): RecordedObject | undefined {
    if (this.isSaved(address, mutation)) return undefined;
    if (!this.plan.isBuiltIn(address)) {
      const exists = mutation.outcome !== 'failed' || mutation.reachedProvisioner;
      if (exists) this.doubts.push({ mutation, cause: 'untapped' });
      return undefined;
    }
    if (mutation.outcome === 'failed') return undefined;
    const object = this.plan.builtInObject(address, mutation.report?.idValue);
    const isSaved = idOf(attributesOf(this.state.find(address))) === mutation.report?.idValue;
    if (!object && !(isSaved && mutation.operation === 'create'))
      this.notes.push({ address, kind: 'inputs-unknown' });
    return object;
  }

  private deposeOld(address: string): void {
    const old = this.state.find(address);
    if (!old || !this.plan.change(address)?.createsFirst || !this.isOld(address) || this.deposedOld(address))
      return;
    // The key is derived, so that folding twice gives the same state.
    const deposed = createHash('sha256').update(
      `${address} ${this.state.at(address).map(deposedKey).join()}`,
    );
    this.state.remove(address, old);
    this.state.put(address, {
      ...old,
      instance: { deposed: deposed.digest('hex').slice(0, 8), ...old.instance },
    });
  }

  /** The object that was current when the run began and that the run has deposed. */
  private deposedOld(address: string): DraftObject | undefined {
    return this.state.at(address).find((object) => {
      const key = deposedKey(object);
      return key !== undefined && !this.plan.prior.find(address, key);
    });
  }

  private delete(address: string, mutation: Mutation): void {
    const target = this.deletedBy(address, mutation);
    if (!target) return void this.doubts.push({ mutation, cause: 'unattributed' });
    const held = this.locate(address, target);
    const left = mutation.answer?.object?.value;
    if (mutation.outcome !== 'failed') {
      this.deleted.add(target);
      if (held) this.state.remove(address, held);
    } else if (held && left && !sameAttributes(attributesOf(held), left)) {
      this.state.put(address, { ...held, instance: { ...held.instance, attributes: left } });
    }
  }

  /** Which of the prior state's objects a delete is for. Undefined when that cannot be told. */
  private deletedBy(address: string, { call }: Mutation): DraftObject | undefined {
    if (call?.deposed !== undefined) return this.plan.prior.find(address, call.deposed);
    const doomed = this.plan.doomedAt(address).filter((object) => !this.deleted.has(object));
    if (doomed.length === 1) return doomed[0];
    return doomed.find((object) => sameAttributes(attributesOf(object), call?.request?.prior?.value));
  }

  /** Where an object of the prior state is now, if it is still there. */
  private locate(address: string, prior: DraftObject): DraftObject | undefined {
    const key = deposedKey(prior);
    if (key !== undefined) return this.state.find(address, key);
    return this.deposedOld(address) ?? (this.isOld(address) ? this.state.find(address) : undefined);
  }
}
