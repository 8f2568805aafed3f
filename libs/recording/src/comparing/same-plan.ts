import { groupBy, jsonEqual } from '#core';
import {
  actionsOf,
  canonicalJson,
  isChange,
  objectName,
  shortProviderName,
  type ActionInvocation,
  type OutputChange,
  type Plan,
  type ResourceChange,
} from '#terraform';
import { Remainder } from '../remainder.js';
import { Definitions, isSameDefinition, type PlanAndFile } from './definitions.js';
import type { DifferenceCause, UnapprovedChange } from './difference.js';
import {
  keepsKnownValues,
  partOf,
  plannedAfter,
  plannedSteps,
  type Planned,
  type TypeHint,
} from './known-values.js';
import { actionName, changesBeyond, changesObject, NO_ATTRIBUTES } from './unapproved.js';

export interface ComparedPlan extends PlanAndFile {
  readonly mode: string;
  /** Set when the files are known to be exactly this commit's. */
  readonly cleanCommit?: string;
}

type Subject = Pick<UnapprovedChange, 'address' | 'deposed' | 'action' | 'approvedAction'>;

function differs(cause: DifferenceCause, subject: Subject): UnapprovedChange {
  return { ...subject, cause, ...NO_ATTRIBUTES };
}

function subjectOf(change: ResourceChange): Subject {
  return { address: change.address, deposed: change.deposed, action: actionName(change) };
}

const variablesOf = ({ variables }: Plan): string =>
  canonicalJson(Object.fromEntries(variables.map(({ name, value }) => [name, value])));

const isSecret = (output: OutputChange | undefined): boolean => Boolean(output?.afterSensitive.length);

const keyOf = ({ address, triggeredBy, event }: ActionInvocation): string =>
  JSON.stringify([address, triggeredBy, event]);

const configOf = ({ config, unknown }: ActionInvocation): Planned => ({ value: config, unknown });

/** Each method gives one kind of thing that the new plan does, and that the old one did not show. */
class Comparison {
  private readonly before: Definitions;
  private readonly after: Definitions;
  private readonly changes: readonly ResourceChange[];
  private readonly type: TypeHint;

  constructor(
    private readonly old: ComparedPlan,
    private readonly fresh: ComparedPlan,
    private readonly isResume: boolean,
  ) {
    // By a resume, what was unknown has values, and those move within a set.
    this.type = isResume ? 'unknown-type' : undefined;
    [this.before, this.after] = [new Definitions(old), new Definitions(fresh)];
    this.changes = fresh.plan.changes.filter(changesObject);
  }

  allButOutputs(remainder: Remainder): UnapprovedChange[] {
    const { old, fresh } = this;
    if (old.mode !== fresh.mode)
      return [differs('action', { address: 'plan', action: fresh.mode, approvedAction: old.mode })];
    const objects = changesBeyond(remainder, fresh.plan, {
      typeOf: () => this.type,
      isRedefined: (address, name) => this.isRedefined(address, name),
      isUntried: !this.isResume,
    });
    const unplanned = new Set(objects.filter(({ cause }) => cause === 'action').map(objectName));
    const planned = this.changes.filter((change) => !unplanned.has(objectName(change)));
    return [
      ...objects,
      ...this.reads(),
      ...this.actions(),
      ...(old.file && fresh.file
        ? [...this.providers(planned), ...this.provisioners(planned)]
        : this.sources()),
    ];
  }

  outputs(names: readonly string[]): UnapprovedChange[] {
    const byName = ({ plan }: PlanAndFile): Map<string, OutputChange> =>
      new Map(plan.outputs.map((output) => [output.name, output]));
    const [approved, planned] = [byName(this.old), byName(this.fresh)];
    const valueOf = (output: OutputChange | undefined): Planned =>
      output ? plannedAfter(output) : { value: null, unknown: [] };
    return [...new Set(names)].flatMap((name): UnapprovedChange[] => {
      const [was, now] = [approved.get(name), planned.get(name)];
      const subject = {
        address: `output.${name}`,
        action: now?.action ?? 'no-op',
        approvedAction: was?.action,
      };
      const isKept =
        keepsKnownValues(valueOf(was), valueOf(now), this.type) && isSecret(was) === isSecret(now);
      if (!isKept && !(was && isChange(was))) return [differs('action', subject)];
      if (!isKept) return [differs(subject.action === 'no-op' ? 'missing' : 'values', subject)];
      if (
        !this.isResume &&
        !now?.unknown.length &&
        !jsonEqual(was?.before ?? null, now?.before ?? null) &&
        now &&
        isChange(now)
      )
        return [{ ...differs('values', subject), reverted: ['value'] }];
      const isRedefined =
        was?.unknown.length && !isSameDefinition(this.before.ofOutput(name), this.after.ofOutput(name));
      return isRedefined ? [{ ...differs('values', subject), redefined: ['value'] }] : [];
    });
  }

  private isRedefined(address: string, attribute: string): boolean {
    return !isSameDefinition(
      this.before.ofAttribute(address, attribute),
      this.after.ofAttribute(address, attribute),
    );
  }

  /** A data source that is read during the apply may be all that a reviewer saw of an unknown value, as of a policy. */
  private reads(): UnapprovedChange[] {
    const isRead = ({ action }: ResourceChange): boolean => action === 'read';
    const approved = new Map(
      this.old.plan.changes.filter(isRead).map((read) => [read.address, plannedAfter(read)]),
    );
    return this.fresh.plan.changes.filter(isRead).flatMap((read) => {
      const [was, now] = [approved.get(read.address), plannedAfter(read)];
      const attributes = was
        ? plannedSteps(was, now)
            .map(String)
            .filter((name) => !keepsKnownValues(partOf(was, name), partOf(now, name), this.type))
        : [];
      return attributes.length > 0 ? { ...differs('values', subjectOf(read)), attributes } : [];
    });
  }

  private providers(changes: readonly ResourceChange[]): UnapprovedChange[] {
    const { before, after } = this;
    const switched = changes.filter((change) => before.providerOf(change) !== after.providerOf(change));
    // A plan does not say which provider configuration an action uses.
    const used =
      this.fresh.plan.actions.length > 0 ? [undefined] : changes.map((one) => after.providerOf(one));
    const edited = [...new Set(used)].filter((one) => before.ofProvider(one) !== after.ofProvider(one));
    return [
      ...switched.map((change) => differs('provider', subjectOf(change))),
      ...edited.map((one) =>
        differs('provider', {
          address: one ? `provider.${shortProviderName(one)}` : 'provider',
          action: 'configure',
        }),
      ),
    ];
  }

  private provisioners(changes: readonly ResourceChange[]): UnapprovedChange[] {
    const isEdited = (address: string): boolean =>
      ['provisioner', 'connection'].some((block) => this.isRedefined(address, block));
    return changes
      .filter((change) => actionsOf(change).some((step) => step === 'create' || step === 'delete'))
      .filter(({ address }) => isEdited(address))
      .map((change) => differs('provisioner', subjectOf(change)));
  }

  private actions(): UnapprovedChange[] {
    const approved = groupBy(this.old.plan.actions, keyOf);
    return this.fresh.plan.actions.flatMap((invocation) => {
      const { address } = invocation;
      const was = approved.get(keyOf(invocation))?.shift();
      if (!was) return differs('action', { address, action: 'invoke' });
      const isKept =
        keepsKnownValues(configOf(was), configOf(invocation), this.type) &&
        !this.isRedefined(address, 'block');
      return isKept ? [] : differs('values', { address, action: 'invoke', approvedAction: 'invoke' });
    });
  }

  /** An encrypted plan hides its configuration, so only the very same files and variables will do. */
  private sources(): UnapprovedChange[] {
    const { old, fresh } = this;
    const isSame =
      old.cleanCommit !== undefined &&
      old.cleanCommit === fresh.cleanCommit &&
      variablesOf(old.plan) === variablesOf(fresh.plan);
    return isSame ? [] : [differs('unreadable', { address: 'plan', action: fresh.mode })];
  }
}

const changedOutputs = ({ outputs }: Plan): string[] => outputs.filter(isChange).map(({ name }) => name);

/** Half of a plan can be worse than none of it, as a delete without the create that takes its place. */
function missingChanges(old: Plan, fresh: Plan): UnapprovedChange[] {
  const stepsOf = (change: ResourceChange): string =>
    JSON.stringify([objectName(change), actionsOf(change), change.movedFrom, change.importing]);
  const planned = new Set(fresh.changes.map(stepsOf));
  const invoked = groupBy(fresh.actions, keyOf);
  const subjects: Subject[] = [
    ...old.changes.filter((change) => changesObject(change) && !planned.has(stepsOf(change))).map(subjectOf),
    ...old.actions
      .filter((invocation) => !invoked.get(keyOf(invocation))?.shift())
      .map(({ address }) => ({ address, action: 'invoke' })),
  ];
  return subjects.map(({ action, ...subject }) =>
    differs('missing', { ...subject, action: 'no-op', approvedAction: action }),
  );
}

/** What the refresh found is all that a refresh-only plan does. */
function otherDrift(old: Plan, fresh: Plan): UnapprovedChange[] {
  const approved = new Map(old.drift.map((change) => [objectName(change), change.after]));
  return fresh.drift
    .filter((change) => !jsonEqual(approved.get(objectName(change)), change.after))
    .map(({ address, deposed }) => differs('action', { address, deposed, action: 'refresh' }));
}

/** Empty if the new plan does all that the approved one does, in the same way, and nothing else. */
export function differencesFromApproved(approved: ComparedPlan, fresh: ComparedPlan): UnapprovedChange[] {
  const { plan } = approved;
  const whole = new Remainder({ run: { status: 'planned', versions: [] }, plan, records: [], tapped: true });
  const comparison = new Comparison(approved, fresh, false);
  const added = comparison.allButOutputs(whole);
  if (approved.mode !== fresh.mode) return added;
  const named = new Set(added.map(objectName));
  return [
    ...added,
    ...missingChanges(plan, fresh.plan).filter((change) => !named.has(objectName(change))),
    ...(fresh.mode === 'refresh-only' ? otherDrift(plan, fresh.plan) : []),
    ...comparison.outputs([...changedOutputs(plan), ...changedOutputs(fresh.plan)]),
  ];
}

/**
 * Empty if the new plan does nothing but what is left of a run. A resume's plan is narrowed and lacks some outputs,
 * so those are compared with the `original`, which began the chain of resumes.
 */
export function differencesFromRemainder(
  remainder: Remainder,
  plans: { readonly resumed: ComparedPlan; readonly original: ComparedPlan; readonly fresh: ComparedPlan },
): UnapprovedChange[] {
  const { resumed, original, fresh } = plans;
  return [
    ...new Comparison(resumed, fresh, true).allButOutputs(remainder),
    ...new Comparison(original, fresh, true).outputs(changedOutputs(fresh.plan)),
  ];
}
