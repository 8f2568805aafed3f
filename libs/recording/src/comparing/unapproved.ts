import { jsonEqual } from '#core';
import { childAt, type Plan, type ResourceChange } from '#terraform';
import type { Remainder } from '../remainder.js';
import { Definitions, type PlanAndFile } from './definitions.js';
import type { UnapprovedChange } from './difference.js';
import {
  keepsKnownValues,
  partOf,
  plannedAfter,
  plannedSteps,
  typeOfPart,
  type TypeHint,
} from './known-values.js';

export type { PlanAndFile };

/** A plan has null for a write-only attribute. Nothing but the schema marks one, and providers name them so. */
const WRITE_ONLY = /_wo$/;

export const NO_ATTRIBUTES = { attributes: [], redefined: [], reverted: [] } as const;

export function changesObject({ mode, action, movedFrom, importing }: ResourceChange): boolean {
  return mode === 'managed' && (action !== 'no-op' || movedFrom !== undefined || importing !== undefined);
}

export function actionName({ action, movedFrom }: ResourceChange): string {
  return action !== 'no-op' ? action : movedFrom ? 'move' : 'import';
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

/** What tells a change from the approved one, besides the values that both plans show. */
export interface Criteria {
  typeOf(change: ResourceChange): TypeHint;
  isRedefined(address: string, attribute: string): boolean;
  /** Nothing of the approved plan has been tried, so an attribute that has moved since was moved by someone else. */
  readonly isUntried?: boolean;
}

/** A resume's own comparison, on any state. */
export function unapprovedChanges(
  remainder: Remainder,
  old: PlanAndFile,
  fresh: PlanAndFile,
  typeOf: Criteria['typeOf'],
): UnapprovedChange[] {
  const [before, after] = [new Definitions(old), new Definitions(fresh)];
  return changesBeyond(remainder, fresh.plan, {
    typeOf,
    isRedefined: (address, name) =>
      before.ofAttribute(address, name).text !== after.ofAttribute(address, name).text,
  });
}

/** An update would take away whatever has been put into the attribute since. */
function startsElsewhere(approved: ResourceChange, change: ResourceChange, name: string): boolean {
  const isComputed = partOf(plannedAfter(change), name).value === undefined;
  return (
    !isComputed && !jsonEqual(childAt(approved.before, name) ?? null, childAt(change.before, name) ?? null)
  );
}

/** The changes to objects in a new plan that are not what is left of an approved one. */
export function changesBeyond(remainder: Remainder, fresh: Plan, criteria: Criteria): UnapprovedChange[] {
  const compare = (
    approved: ResourceChange,
    change: ResourceChange,
  ): Pick<UnapprovedChange, 'attributes' | 'redefined' | 'reverted'> => {
    const [was, now, type] = [plannedAfter(approved), plannedAfter(change), criteria.typeOf(change)];
    const names = plannedSteps(was, now).map(String);
    const attributes = names.filter(
      (name) =>
        !keepsKnownValues(partOf(was, name), partOf(now, name), typeOfPart(type, name)) &&
        !(isLeftAlone(approved, name) && isLeftAlone(change, name)),
    );
    const redefined = names.filter(
      (name) =>
        !attributes.includes(name) &&
        (partOf(was, name).unknown.length > 0 || WRITE_ONLY.test(name)) &&
        criteria.isRedefined(change.address, name),
    );
    const reverted = names.filter(
      (name) =>
        !attributes.includes(name) &&
        !isLeftAlone(change, name) &&
        (isLeftAlone(approved, name) || (criteria.isUntried && startsElsewhere(approved, change, name))),
    );
    return { attributes, redefined, reverted };
  };

  return fresh.changes.filter(changesObject).flatMap((change): UnapprovedChange[] => {
    const { address, deposed } = change;
    const approved = remainder.approvedFor(change);
    const facts = { address, deposed, action: actionName(change), approvedAction: approved?.action };
    if (approved?.provider !== change.provider || !remainder.covers(approved, change))
      return [{ ...facts, cause: 'action', ...NO_ATTRIBUTES }];
    if (change.action === 'no-op' || change.after === null) return [];
    const differences = compare(approved, change);
    return Object.values(differences).some((names) => names.length > 0)
      ? [{ ...facts, cause: 'values', ...differences }]
      : [];
  });
}
