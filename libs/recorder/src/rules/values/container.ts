import { jsonEqual, stringifyJson, type JsonValue } from '#core';
import {
  childType,
  embeddedJson,
  isPluginObject,
  Typed,
  type PathStep,
  type PluginValue,
  type ValueType,
} from '#terraform';

export type Children = ReadonlyMap<PathStep, PluginValue>;

/** A list, map or object, whether it is typed by the schema, brings its own type, or is encoded in a string. */
export interface Container {
  readonly isList: boolean;
  /** Children can be moved only between containers of one form. */
  readonly form: 'plain' | 'typed' | 'json';
  readonly children: Children;
  /** The same container with other children. A list takes them in the map's order. */
  rebuild(children: Children): PluginValue;
}

function openPlain(value: PluginValue): Container | undefined {
  if (Array.isArray(value)) {
    return {
      isList: true,
      form: 'plain',
      children: new Map(value.entries()),
      rebuild: (items) => [...items.values()],
    };
  }
  if (!isPluginObject(value)) return undefined;
  const children = new Map(Object.entries(value));
  return { isList: false, form: 'plain', children, rebuild: (members) => Object.fromEntries(members) };
}

function typeOfChildren(original: ValueType, isList: boolean, types: [PathStep, ValueType][]): ValueType {
  const isCollection = original[0] !== 'tuple' && original[0] !== 'object';
  if (isCollection && types.every(([, type]) => jsonEqual(type as JsonValue, original[1] as JsonValue)))
    return original;
  return isList ? ['tuple', types.map(([, type]) => type)] : ['object', Object.fromEntries(types)];
}

/** Each child carries its part of the type, so that the type follows when children move or change. */
function openTyped({ type, value }: Typed): Container | undefined {
  const inner = open(value);
  if (!inner) return undefined;
  if (typeof type === 'string')
    return { ...inner, rebuild: (children) => new Typed(type, inner.rebuild(children)) };
  const children = [...inner.children].map(
    ([key, child]) => [key, new Typed(childType(type, key) ?? 'dynamic', child)] as const,
  );
  const rebuild = (changed: Children): Typed => {
    const parts = [...changed] as [PathStep, Typed][];
    return new Typed(
      typeOfChildren(
        type,
        inner.isList,
        parts.map(([key, child]) => [key, child.type]),
      ),
      inner.rebuild(new Map(parts.map(([key, child]) => [key, child.value]))),
    );
  };
  return { isList: inner.isList, form: 'typed', children: new Map(children), rebuild };
}

/** Undefined for a value that has no parts. */
export function open(value: PluginValue | undefined): Container | undefined {
  if (value instanceof Typed) return openTyped(value);
  if (typeof value !== 'string') return openPlain(value ?? null);
  const decoded = openPlain(embeddedJson(value) ?? null);
  return (
    decoded && { ...decoded, form: 'json', rebuild: (children) => stringifyJson(decoded.rebuild(children)) }
  );
}

/** The other value's container, if its children can stand in for this one's. */
export function openAlike(container: Container, other: PluginValue | undefined): Container | undefined {
  const found = open(other);
  return found?.form === container.form && found.isList === container.isList ? found : undefined;
}
