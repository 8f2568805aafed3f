import type { FieldChange } from '#contract';
import { jsonEqual, type JsonValue } from '#core';
import type { FieldPath } from '#terraform';
import { diffThrough } from '../redaction/redacted-diff.js';
import type { Lens } from '../redaction/redactor.js';
import { subjectOf, type PlacedObject } from './entries.js';

type Property = NonNullable<FieldChange['property']>;

const PROPERTIES: Readonly<Record<Property, (object: PlacedObject) => JsonValue>> = {
  address: (object) => object.address,
  tainted: (object) => object.tainted,
  provider: (object) => object.provider,
  dependencies: (object) => object.dependencies.toSorted(),
  createBeforeDestroy: (object) => object.createBeforeDestroy,
};

function propertyChanges(before: PlacedObject, after: PlacedObject): FieldChange[] {
  return Object.entries(PROPERTIES)
    .map(([property, read]) => ({
      path: '',
      property: property as Property,
      before: read(before),
      after: read(after),
    }))
    .filter((change) => !jsonEqual(change.before, change.after));
}

/** How an object changed, as the lens shows it: everything, or only the attributes at and under `path`. */
export function fieldChanges(
  lens: Lens,
  before: PlacedObject | undefined,
  after: PlacedObject | undefined,
  path: FieldPath = [],
): FieldChange[] {
  const changes = diffThrough(lens, before && subjectOf(before), after && subjectOf(after), path);
  if (path.length > 0) return changes;
  if (before && after) return [...propertyChanges(before, after), ...changes];
  // Most attributes of most objects are never set.
  return changes.filter((change) => (change.before ?? change.after ?? null) !== null);
}
