import { groupBy } from '#core';
import {
  actionsOf,
  BUILT_IN_PROVIDER,
  idOf,
  objectName,
  withoutKeys,
  type Plan,
  type ResourceChange,
} from '#terraform';
import { mutationsIn, type Mutation } from './mutations.js';
import type { RunRecord } from './records.js';

interface RecordedApply {
  readonly run: { readonly status: string; readonly versions: readonly number[] };
  readonly plan: Plan;
  readonly records: readonly RunRecord[];
  readonly tapped: boolean;
}

/** Nothing in the configuration would ask for these replacements a second time. */
const ONE_OFF_REASONS = new Set(['replace_by_request', 'replace_by_triggers']);

function sameObject(a: ResourceChange, b: ResourceChange): boolean {
  return idOf(a.before) === idOf(b.before);
}

/** What an apply was approved to do and did not finish. */
export class Remainder {
  readonly changes: readonly ResourceChange[];
  private readonly approved: Map<string, ResourceChange>;
  private readonly mutations: Map<string | undefined, Mutation[]>;
  private readonly provisioned: Set<string>;
  private readonly savedByEngine: boolean;

  constructor({ run, plan, records, tapped }: RecordedApply) {
    const managed = plan.changes.filter(({ mode }) => mode === 'managed');
    this.mutations = groupBy(mutationsIn(records, plan, tapped), ({ address }) => address);
    this.provisioned = new Set(
      plan.resources.filter(({ provisioners }) => provisioners.length > 0).map(({ address }) => address),
    );
    this.savedByEngine = run.status !== 'recovered' && run.status !== 'dismissed';
    this.approved = new Map(managed.map((change) => [objectName(change), change]));
    // Moves and imports are in the state that an apply starts from, so any version that it wrote has them.
    const isUnsaved = ({ movedFrom, importing }: ResourceChange): boolean =>
      run.versions.length === 0 && (movedFrom ?? importing) !== undefined;
    this.changes = managed.filter(
      (change) => isUnsaved(change) || actionsOf(change).some((action) => this.isLeft(change, action)),
    );
  }

  /** The engine's arguments that narrow a plan to it. */
  get flags(): string[] {
    const targets = this.changes.flatMap(({ address, movedFrom }) =>
      movedFrom ? [address, movedFrom] : [address],
    );
    const replaced = this.changes.filter(
      (change) => ONE_OFF_REASONS.has(change.reason ?? '') && this.isLeft(change, 'create'),
    );
    return [
      ...[...new Set(targets)].map((address) => `-target=${address}`),
      ...replaced.map(({ address }) => `-replace=${address}`),
    ];
  }

  /** The creates whose objects may exist outside the state: unanswered, or answered for no known address. */
  get createsInDoubt(): string[] {
    const isUnattributed = ({ address, answer }: Mutation): boolean =>
      !this.savedByEngine && address === undefined && Boolean(answer?.object?.value);
    return [...this.mutations.values()]
      .flat()
      .filter((sent) => sent.operation === 'create' && (sent.outcome === 'pending' || isUnattributed(sent)))
      .filter(({ address = '' }) => this.approved.get(address)?.provider !== BUILT_IN_PROVIDER)
      .map(({ address, call }) => address ?? `a ${call?.resourceType}`);
  }

  /** What the run's plan had for this object. One that the run deposed belongs to its replacement. */
  approvedFor(change: ResourceChange): ResourceChange | undefined {
    const replacement = this.approved.get(change.address);
    return (
      this.approved.get(objectName(change)) ?? (replacement?.createBeforeDestroy ? replacement : undefined)
    );
  }

  /** Whether a new plan's change is an unfinished part of the approved one. Values are not compared. */
  covers(approved: ResourceChange, change: ResourceChange): boolean {
    if (change.movedFrom !== undefined && change.movedFrom !== approved.movedFrom) return false;
    if (change.importing && (!approved.importing || change.importing.id !== approved.importing.id))
      return false;
    if (change.action === 'no-op') return true;
    if (change.action === 'create') return this.isLeft(approved, 'create');
    if (change.reason === 'replace_because_tainted' && this.leftTainted(change)) return true;
    const action = change.deposed === approved.deposed ? approved.action : 'delete';
    return (
      change.action === action &&
      sameObject(approved, change) &&
      actionsOf(change).every((part) => this.isLeft(approved, part))
    );
  }

  private isLeft(change: ResourceChange, action: string): boolean {
    if (action === 'no-op' || !actionsOf(change).includes(action)) return false;
    return !this.sent(change.address, action).some(
      (mutation) => this.isFinished(mutation) && (action !== 'delete' || this.isAbout(mutation, change)),
    );
  }

  /** An address may have deposed objects to delete as well as its current one. */
  private isAbout({ call }: Mutation, change: ResourceChange): boolean {
    return call !== undefined
      ? call.deposed === change.deposed && idOf(call.request?.prior?.value) === idOf(change.before)
      : ![...this.approved.values()].some(({ address, deposed }) => address === change.address && deposed);
  }

  private isFinished({ operation, address = '', outcome, report }: Mutation): boolean {
    if (report) return report.event === 'apply_complete';
    const awaitsProvisioner = operation === 'create' && this.provisioned.has(withoutKeys(address));
    return outcome === 'succeeded' && !awaitsProvisioner;
  }

  private leftTainted({ address, before }: ResourceChange): boolean {
    return this.sent(address, 'create').some(
      (mutation) =>
        !this.isFinished(mutation) &&
        (!mutation.call ||
          (Boolean(mutation.answer?.object?.value) && idOf(mutation.answer?.object?.value) === idOf(before))),
    );
  }

  private sent(address: string, action: string): Mutation[] {
    return (this.mutations.get(address) ?? []).filter(({ operation }) => operation === action);
  }
}
