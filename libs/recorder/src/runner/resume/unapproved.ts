import { jsonEqual } from '#core';
import type { Remainder } from '#recording';
import {
  canonicalJson,
  childAt,
  childType,
  Configuration,
  withoutKeys,
  type Plan,
  type PlanFile,
  type PlannedValues,
  type ResourceChange,
} from '#terraform';
import type { Provider } from '../../tap/providers/provider.js';
import { keepsKnownValues, partOf, plannedSteps, type Planned } from './known-values.js';

/** A change of the new plan that nobody approved. It holds no values. */
export interface UnapprovedChange {
  readonly address: string;
  readonly deposed?: string;
  readonly action: string;
  /** What the run's plan had for the object, if anything. */
  readonly approvedAction?: string;
  /** `action`: no such change is left to make. `values`: it is, but with other values. */
  readonly cause: 'action' | 'values';
  /** The attributes whose values differ from the approved ones. */
  readonly attributes: readonly string[];
  /** The attributes that were unknown at the approval, and whose expressions or variables have changed. */
  readonly redefined: readonly string[];
  /** The attributes that the approved update left alone, and that this one would change back. */
  readonly reverted: readonly string[];
}

export interface PlanAndFile {
  readonly plan: Plan;
  readonly file: PlanFile | undefined;
}

export const plannedAfter = ({ after, unknown }: PlannedValues): Planned => ({ value: after, unknown });

/** Gives the expressions and variables that an attribute is computed from, without following other resources. */
function definitions({ plan, file }: PlanAndFile): (address: string, attribute: string) => string {
  const configuration = new Configuration(file?.modules ?? new Map());
  const variables = new Map(plan.variables.map(({ name, value }) => [`var.${name}`, canonicalJson(value)]));
  return (address, attribute) =>
    [...configuration.definitionOf(withoutKeys(address), attribute)]
      .map(([name, text]) => `${name} ${variables.get(name) ?? text}`)
      .join('\n');
}

/** A refresh may bring another value for an attribute that neither update sets out to change. */
function isLeftAlone(change: ResourceChange, name: string): boolean {
  const { value = null, unknown } = partOf(plannedAfter(change), name);
  return (
    change.action === 'update' &&
    unknown.length === 0 &&
    jsonEqual(childAt(change.before, name) ?? null, value)
  );
}

export function unapprovedChanges(
  remainder: Remainder,
  old: PlanAndFile,
  fresh: PlanAndFile,
  providers: readonly Provider[],
): UnapprovedChange[] {
  const [oldDefinition, newDefinition] = [definitions(old), definitions(fresh)];

  const compare = (
    approved: ResourceChange,
    change: ResourceChange,
  ): Pick<UnapprovedChange, 'attributes' | 'redefined' | 'reverted'> => {
    const [was, now] = [plannedAfter(approved), plannedAfter(change)];
    const schema = providers
      .find(({ source }) => source === change.provider)
      ?.schema.find('resource', change.type);
    const names = plannedSteps(was, now).map(String);
    const attributes = names.filter(
      (name) =>
        !keepsKnownValues(partOf(was, name), partOf(now, name), schema && childType(schema.type, name)) &&
        !(isLeftAlone(approved, name) && isLeftAlone(change, name)),
    );
    const redefined = names.filter(
      (name) =>
        !attributes.includes(name) &&
        partOf(was, name).unknown.length > 0 &&
        oldDefinition(change.address, name) !== newDefinition(change.address, name),
    );
    const reverted = names.filter(
      (name) => !attributes.includes(name) && isLeftAlone(approved, name) && !isLeftAlone(change, name),
    );
    return { attributes, redefined, reverted };
  };

  return fresh.plan.changes
    .filter(
      ({ mode, action, movedFrom, importing }) =>
        mode === 'managed' && (action !== 'no-op' || movedFrom || importing),
    )
    .flatMap((change): UnapprovedChange[] => {
      const { address, deposed, movedFrom } = change;
      const approved = remainder.approvedFor(change);
      const action = change.action !== 'no-op' ? change.action : movedFrom ? 'move' : 'import';
      const facts = { address, deposed, action, approvedAction: approved?.action };
      if (approved?.provider !== change.provider || !remainder.covers(approved, change))
        return [{ ...facts, cause: 'action', attributes: [], redefined: [], reverted: [] }];
      if (change.action === 'no-op' || change.after === null) return [];
      const differences = compare(approved, change);
      return Object.values(differences).some((names) => names.length > 0)
        ? [{ ...facts, cause: 'values', ...differences }]
        : [];
    });
}
