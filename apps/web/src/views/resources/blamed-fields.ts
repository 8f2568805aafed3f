import { isJsonObject, type BlameEntry, type JsonValue, type ResourceDetail } from '#client';

/** A key that a field path spells in one obvious way. */
const PLAIN_KEY = /^[\w ./:@-]+$/;
const NAME = /^[A-Za-z_][\w-]*$/;

export interface BlamedField {
  readonly path: string;
  readonly value: JsonValue;
  /** The last change at, above or below the path. */
  readonly change?: BlameEntry;
}

function childPath(parent: string, key: string): string {
  if (!NAME.test(key)) return `${parent}["${key}"]`;
  return parent === '' ? key : `${parent}.${key}`;
}

/** Maps are opened, and lists are not: an item's index shifts, and its blame would go to its neighbour. */
function fieldsOf(value: JsonValue, path: string): Omit<BlamedField, 'change'>[] {
  const entries = isJsonObject(value) ? Object.entries(value) : [];
  const opens = path === '' || (entries.length > 0 && entries.every(([key]) => PLAIN_KEY.test(key)));
  return opens ? entries.flatMap(([key, item]) => fieldsOf(item, childPath(path, key))) : [{ path, value }];
}

function isWithin(inner: string, outer: string): boolean {
  return outer === '' || inner === outer || inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);
}

export function blamedFields(object: ResourceDetail, blame: readonly BlameEntry[]): BlamedField[] {
  const past = blame.filter(({ version }) => version <= object.version);
  // While the blame of another version loads, this may be that of another object.
  const last = past.at(-1);
  const isSameObject = last?.address === object.address && last.deposed === object.deposed;
  const changes = isSameObject ? past.filter(({ property }) => property === undefined) : [];
  return fieldsOf(object.attributes, '').map((field) => ({
    ...field,
    change: changes.findLast(({ path }) => isWithin(path, field.path) || isWithin(field.path, path)),
  }));
}
