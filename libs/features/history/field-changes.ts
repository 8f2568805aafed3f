import type { FieldChange } from '#contract';
import { jsonEqual, type JsonValue } from '#core';
import { subjectOfObject, type PlacedObject } from '#features/states';
import { diffThrough, inClear, type Redactor, type Shown } from '#redaction';
import type { FieldPath } from '#terraform';

type Property = NonNullable<FieldChange['property']>;

const PROPERTIES: Readonly<Record<Property, (object: PlacedObject) => JsonValue>> = {
  address: (object) => object.address,
  tainted: (object) => object.tainted,
  provider: (object) => object.provider,
  dependencies: (object) => object.dependencies.toSorted(),
  createBeforeDestroy: (object) => object.createBeforeDestroy,
};

function propertyChanges(before: PlacedObject, after: PlacedObject): Shown<FieldChange>[] {
  return Object.entries(PROPERTIES)
    .map(([property, read]) => ({
      path: '',
      property: property as Property,
      before: inClear(read(before)),
      after: inClear(read(after)),
    }))
    .filter((change) => !jsonEqual(change.before, change.after));
}

/** How an object changed, as the redactor shows it: everything, or only the attributes at and under `path`. */
export function fieldChanges(
  redactor: Redactor,
  before: PlacedObject | undefined,
  after: PlacedObject | undefined,
  path: FieldPath = [],
): Shown<FieldChange>[] {
  const changes = diffThrough(
    redactor,
    before && subjectOfObject(before),
    after && subjectOfObject(after),
    path,
  );
  if (path.length > 0) return changes;
  if (before && after) return [...propertyChanges(before, after), ...changes];
  // Most attributes of most objects are never set.
  return changes.filter((change) => (change.before ?? change.after ?? null) !== null);
}
