import { jsonEqual, type JsonValue } from '#core';
import {
  childAt,
  childSteps,
  childType,
  type FieldPath,
  type PathStep,
  type PlannedValues,
  type ValueType,
} from '#terraform';

/** `unknown-type` is for a reader without the schema, to whom any list may be a set. */
export type TypeHint = ValueType | 'unknown-type' | undefined;

/** A planned value, with the places where it is not known yet. */
export interface Planned {
  readonly value: JsonValue | undefined;
  readonly unknown: readonly FieldPath[];
}

export const plannedAfter = ({ after, unknown }: PlannedValues): Planned => ({ value: after, unknown });

export function typeOfPart(type: TypeHint, step: PathStep): TypeHint {
  return type === 'unknown-type' ? type : type && childType(type, step);
}

export function partOf({ value, unknown }: Planned, step: PathStep): Planned {
  return {
    value: childAt(value, step),
    unknown: unknown.filter(([first]) => first === step).map((path) => path.slice(1)),
  };
}

/** The keys or indexes, those of unknown parts included, which a plan leaves out of the value. */
export function plannedSteps(...planned: Planned[]): PathStep[] {
  const steps = planned.flatMap(({ value, unknown }) => [
    ...childSteps(value),
    ...unknown.flatMap((path) => path.slice(0, 1)),
  ]);
  return [...new Set(steps)];
}

const isUnknown = ({ unknown }: Planned): boolean => unknown.some((path) => path.length === 0);

/** Whether everything that was known of the approved value is known now, and is the same. */
export function keepsKnownValues(approved: Planned, now: Planned, type?: TypeHint): boolean {
  if (isUnknown(approved)) return true;
  if (approved.unknown.length === 0)
    return now.unknown.length === 0 && jsonEqual(approved.value ?? null, now.value ?? null);
  if (isUnknown(now) || now.value === null || Array.isArray(approved.value) !== Array.isArray(now.value))
    return false;
  if (type === 'unknown-type' ? Array.isArray(now.value) : type?.[0] === 'set')
    return keepsKnownItems(approved, now, typeOfPart(type, 0));
  if (
    plannedSteps(approved, now).length !== plannedSteps(approved).length ||
    plannedSteps(now).length !== plannedSteps(approved).length
  )
    return false;
  return plannedSteps(approved).every((step) =>
    keepsKnownValues(partOf(approved, step), partOf(now, step), typeOfPart(type, step)),
  );
}

/** As its items become known they change places in a set, and two may turn out to be one. */
function keepsKnownItems(approved: Planned, now: Planned, itemType: TypeHint): boolean {
  const itemsOf = (set: Planned): Planned[] => plannedSteps(set).map((index) => partOf(set, index));
  const [before, after] = [itemsOf(approved), itemsOf(now)];
  return (
    after.length <= before.length &&
    before.every((item) => after.some((other) => keepsKnownValues(item, other, itemType))) &&
    after.every((other) => before.some((item) => keepsKnownValues(item, other, itemType)))
  );
}
