import { isJsonObject, type JsonObject, type JsonValue } from '#core';
import { UNKNOWN } from '#features/runs';
import { isOutput, type PlacedObject } from '#features/states';
import {
  childAt,
  Configuration,
  isAddress,
  objectName,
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
  /** What the state has of it now, perhaps at another address. */
  readonly was?: PlacedObject;
  readonly isReplaced?: boolean;
  readonly unknown?: readonly FieldPath[];
}

/** A plan leaves an unknown attribute out of its object. */
function withUnknownAt(value: JsonValue | undefined, [step, ...rest]: FieldPath): JsonValue {
  if (step === undefined) return UNKNOWN;
  const inner = withUnknownAt(childAt(value, step), rest);
  if (typeof step === 'string') return { ...(isJsonObject(value) && value), [step]: inner };
  return Object.assign(Array.isArray(value) ? [...value] : [], { [step]: inner });
}

const attributesOf = (value: JsonValue): JsonObject => (isJsonObject(value) ? value : {});

/** The objects and outputs that the state would have after a plan, by their names. */
export function plannedObjects(
  stored: readonly PlacedObject[],
  plan: Plan,
  file?: PlanFile,
): Map<string, PlannedObject> {
  const before = new Map(stored.map((object) => [objectName(object), object]));
  const objects = new Map<string, PlannedObject>([...before].map(([name, was]) => [name, { ...was, was }]));
  const formerName = ({ movedFrom, address, deposed }: ResourceChange): string =>
    objectName({ address: movedFrom ?? address, deposed });
  const gone = plan.drift.filter(({ action }) => action === 'delete');
  const moves = [...plan.drift, ...plan.changes].filter(({ movedFrom }) => movedFrom !== undefined);
  for (const change of [...gone, ...moves]) objects.delete(formerName(change));
  for (const change of moves.filter((one) => !gone.includes(one))) {
    const was = before.get(formerName(change));
    if (was) objects.set(objectName(change), { ...was, address: change.address, was });
  }

  // The refresh also saw what the plan does not change.
  for (const { address, deposed, values, sensitive } of plan.prior) {
    const name = objectName({ address, deposed });
    const seen = { attributes: attributesOf(values), sensitivePaths: [...sensitive] };
    if (isAddress(address))
      objects.set(name, {
        ...NOTHING,
        provider: 'provider',
        ...objects.get(name),
        address,
        deposed,
        ...seen,
      });
  }

  const providers = new Map(file?.changes.map((change) => [objectName(change), change.provider]));
  let configuration: Configuration | undefined;
  for (const change of plan.changes.filter(({ address }) => isAddress(address))) {
    const { address, deposed, action, after, unknown, afterSensitive } = change;
    const [name, known] = [objectName(change), objects.get(objectName(change))];
    if (REMOVING.includes(action)) {
      objects.delete(name);
      continue;
    }
    objects.set(name, {
      ...{ ...NOTHING, ...known, address, deposed, unknown, isReplaced: action === 'replace' },
      tainted: action === 'no-op' && (known?.tainted ?? false),
      provider: providers.get(name) ?? known?.was?.provider ?? `provider["${change.provider}"]`,
      attributes: attributesOf(unknown.reduce(withUnknownAt, after)),
      sensitivePaths: [...afterSensitive, ...(known?.was?.sensitivePaths ?? [])],
      // Reading the configuration is slow, and few checks need it.
      get dependencies(): string[] {
        if (!file || (action === 'no-op' && known?.was)) return known?.dependencies ?? [];
        return (configuration ??= new Configuration(file.modules)).dependenciesOf(withoutKeys(address));
      },
    });
  }

  for (const { name, action, after, unknown, afterSensitive } of plan.outputs) {
    const address = `output.${name}`;
    const was = isOutput(before.get(address)) ? before.get(address) : undefined;
    const value = unknown.reduce(withUnknownAt, after);
    const sensitivePaths = afterSensitive.length > 0 ? [['value']] : [];
    const inside = unknown.map((path) => ['value', ...path]);
    // The engine stores no output that is null.
    if (action === 'delete' || value === null) objects.delete(address);
    else
      objects.set(address, {
        ...NOTHING,
        address,
        attributes: { value },
        sensitivePaths,
        unknown: inside,
        was,
      });
  }
  return objects;
}
