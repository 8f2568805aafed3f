import { isJsonObject, type JsonObject, type JsonValue } from '#core';
import { UNKNOWN } from '#features/runs';
import type { PlacedObject } from '#features/states';
import {
  childAt,
  Configuration,
  isAddress,
  objectName,
  valueAt,
  withoutKeys,
  type FieldPath,
  type Plan,
  type PlanFile,
  type ResourceChange,
} from '#terraform';

const REMOVING = ['delete', 'forget'];
const NOTHING = {
  tainted: false,
  provider: '',
  dependencies: [],
  createBeforeDestroy: false,
  schemaVersion: 0,
};

export interface PlannedObject extends PlacedObject {
  /** It as the refresh found it, at the address that the state has it at. */
  readonly was?: PlacedObject;
  readonly isReplaced?: boolean;
  readonly unknown?: readonly FieldPath[];
}

/** By their names. Outputs count as objects. */
export type PlannedObjects = ReadonlyMap<string, PlannedObject>;

/** A plan leaves an unknown attribute out of its object, so the path may not exist. */
function withValue(value: JsonValue | undefined, [step, ...rest]: FieldPath, leaf: JsonValue): JsonValue {
  if (step === undefined) return leaf;
  const inner = withValue(childAt(value, step), rest, leaf);
  if (typeof step === 'string') return { ...(isJsonObject(value) && value), [step]: inner };
  return Object.assign(Array.isArray(value) ? [...value] : [], { [step]: inner });
}

const withUnknown = (value: JsonValue, paths: readonly FieldPath[]): JsonValue =>
  paths.reduce((filled, path) => withValue(filled, path, UNKNOWN), value);

const attributesOf = (value: JsonValue): JsonObject => (isJsonObject(value) ? value : {});
const providerOf = (source: string): string => `provider["${source}"]`;

/** What exists before the apply: the state as the plan's refresh found it, with its moves made. */
export function refreshedObjects(stored: readonly PlacedObject[], plan: Plan): PlannedObjects {
  const before = new Map(stored.map((object) => [objectName(object), object]));
  const formerName = ({ movedFrom, address, deposed }: ResourceChange): string =>
    objectName({ address: movedFrom ?? address, deposed });
  const gone = new Set(plan.drift.filter(({ action }) => action === 'delete').map(formerName));
  const movedTo = new Map(
    [...plan.drift, ...plan.changes].flatMap((change) =>
      change.movedFrom ? [[formerName(change), change.address]] : [],
    ),
  );
  const seen = new Map(plan.prior.map((object) => [objectName(object), object]));
  const objects = new Map<string, PlannedObject>();
  for (const [name, object] of before) {
    if (gone.has(name)) continue;
    const address = movedTo.get(name) ?? object.address;
    const found = seen.get(objectName({ ...object, address }));
    const was = found
      ? {
          ...object,
          attributes: attributesOf(found.values),
          sensitivePaths: [...object.sensitivePaths, ...found.sensitive],
        }
      : object;
    objects.set(objectName({ ...object, address }), { ...was, address, was });
  }
  return objects;
}

/** What the state would have after the apply. */
export function plannedObjects(refreshed: PlannedObjects, plan: Plan, file?: PlanFile): PlannedObjects {
  const objects = new Map(refreshed);
  // New data sources, which the plan has already read.
  for (const { address, deposed, provider, values, sensitive } of plan.prior) {
    const name = objectName({ address, deposed });
    if (objects.has(name) || !isAddress(address)) continue;
    const read = { attributes: attributesOf(values), sensitivePaths: [...sensitive] };
    objects.set(name, { ...NOTHING, address, deposed, provider: providerOf(provider), ...read });
  }

  const providers = new Map(file?.changes.map((change) => [objectName(change), change.provider]));
  let configuration: Configuration | undefined;
  for (const change of plan.changes.filter(({ address }) => isAddress(address))) {
    const { address, deposed, action, after, unknown, afterSensitive } = change;
    const [name, known] = [objectName(change), refreshed.get(objectName(change))];
    if (REMOVING.includes(action)) {
      objects.delete(name);
      continue;
    }
    objects.set(name, {
      ...{ ...NOTHING, ...known, address, deposed, unknown, isReplaced: action === 'replace' },
      tainted: action === 'no-op' && (known?.tainted ?? false),
      provider: providers.get(name) ?? known?.provider ?? providerOf(change.provider),
      attributes: attributesOf(withUnknown(after, unknown)),
      sensitivePaths: [...afterSensitive, ...(known?.sensitivePaths ?? [])],
      dependencies:
        file && !(action === 'no-op' && known)
          ? (configuration ??= new Configuration(file.modules)).dependenciesOf(withoutKeys(address))
          : (known?.dependencies ?? []),
    });
  }

  for (const { name, action, after, unknown, afterSensitive } of plan.outputs) {
    const [address, value] = [`output.${name}`, withUnknown(after, unknown)];
    const sensitivePaths = afterSensitive.length > 0 ? [['value']] : [];
    const output = {
      attributes: { value },
      sensitivePaths,
      unknown: unknown.map((path) => ['value', ...path]),
    };
    // The engine stores no output that is null.
    if (action === 'delete' || value === null) objects.delete(address);
    else objects.set(address, { ...NOTHING, address, ...output, was: refreshed.get(address)?.was });
  }
  return objects;
}

/** The object if each unknown value turned out as it was before. */
export function asItWas(object: PlannedObject): PlannedObject {
  const { was, unknown = [] } = object;
  const earlier = (path: FieldPath): JsonValue => valueAt(was?.attributes, path) ?? null;
  const filled = unknown.reduce<JsonValue>(
    (value, path) => withValue(value, path, earlier(path)),
    object.attributes,
  );
  return { ...object, attributes: attributesOf(filled) };
}
