import { REDACTED } from '#contract';
import { jsonEqual, type JsonObject, type JsonValue } from '#core';
import { childAt, equalIgnoringOrder, identifyingId, type Schema } from '#terraform';
import type { ProviderReader } from '../../tap/lookup/provider-reader.js';
import { similarityOf } from '../../tap/lookup/similarity.js';

/** An API may give a shorter id, such as a row's number, to an object in each account. */
const MIN_UNIQUE_ID_LENGTH = 8;

export interface ObjectFacts {
  readonly attributes: JsonObject;
  readonly identity?: JsonValue | undefined;
  readonly knownBy?: readonly string[] | undefined;
}

export interface Comparison {
  readonly reader: Pick<ProviderReader, 'schema' | 'identitySchema'>;
  /** Whether both are reached through one provider configuration. */
  readonly isSameProvider: boolean;
  /** Whether the id comes from the configuration, so that another account or region may have it too. */
  readonly isNamed: boolean;
}

function textsDiffer(a: JsonValue | undefined, b: JsonValue | undefined): boolean {
  if (typeof a !== 'string' || typeof b !== 'string' || a.includes(REDACTED) || b.includes(REDACTED))
    return false;
  return similarityOf(a, b) === 'different' && similarityOf(b, a) === 'different';
}

/** The values by which an object is known: as a rule its id, or else what an import of its identity requires. */
export function keysOf(
  { attributes, identity, knownBy }: ObjectFacts,
  identitySchema: Schema | undefined,
): [string, string][] {
  const id = identifyingId(attributes.id);
  if (id !== undefined && !knownBy) return [['id', id]];
  const required = [...(identitySchema?.attributes ?? [])].filter(([, attribute]) => attribute.required);
  return (knownBy ?? required.map(([name]) => name)).flatMap((name): [string, string][] => {
    const value = attributes[name] ?? childAt(identity, name);
    return typeof value === 'string' ? [[name, value]] : [];
  });
}

/** Whether two descriptions of objects of one type are of one real object. */
export function sameObject(a: ObjectFacts, b: ObjectFacts, comparison: Comparison): 'yes' | 'maybe' | 'no' {
  const { reader, isSameProvider, isNamed } = comparison;
  const { schema, identitySchema } = reader;
  const keys = keysOf(a, identitySchema);
  if (!jsonEqual(keys, keysOf({ ...b, knownBy: a.knownBy }, identitySchema))) return 'no';
  const differsIn = (name: string): boolean => textsDiffer(a.attributes[name], b.attributes[name]);
  const identityNames = [...(identitySchema?.attributes.keys() ?? [])];
  if (
    identityNames.some(
      (name) => differsIn(name) || textsDiffer(childAt(a.identity, name), childAt(b.identity, name)),
    )
  )
    return 'no';

  const [id] = keys.map(([, value]) => value);
  if (id === undefined && equalIgnoringOrder(a.attributes, b.attributes)) return 'yes';
  if (id !== undefined && (isSameProvider || (!isNamed && id.length >= MIN_UNIQUE_ID_LENGTH))) {
    // An API may count its ids in each collection, which one of the required arguments then names.
    return [...schema.attributes].some(([name, { required }]) => required && differsIn(name))
      ? 'maybe'
      : 'yes';
  }
  // A computed text that holds the id, such as a URL, says where the object is. Others change by themselves.
  const tellsApart = [...schema.attributes].some(
    ([name, { computed }]) =>
      differsIn(name) && (!computed || (id !== undefined && (a.attributes[name] as string).includes(id))),
  );
  return tellsApart ? 'no' : 'maybe';
}
