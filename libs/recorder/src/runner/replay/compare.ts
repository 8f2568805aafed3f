import { isJsonObject, mapValues, type JsonObject, type JsonValue } from '#core';
import {
  BUILT_IN_PROVIDER,
  canonicalJson,
  childAt,
  equalIgnoringOrder,
  parseAddress,
  parseProviderAddress,
  type StateDraft,
} from '#terraform';

/** How the replay's final state differs from the run's. It holds no values. */
export interface StateDifference {
  /** An object's address, or `output.NAME`. */
  readonly address: string;
  readonly difference: 'missing' | 'extra' | 'changed';
  /** The attributes, or the state's own fields such as `status`, that differ. */
  readonly fields: readonly string[];
}

/** The entries of a state that are compared, by name. */
type StateView = Map<string, JsonObject>;

const GENERATED = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;

/** Without the ids and times that an engine makes anew each time. */
export function withoutGenerated(text: string): string {
  return text.replace(GENERATED, '');
}

function maskGenerated(value: JsonValue): JsonValue {
  if (typeof value === 'string') return withoutGenerated(value);
  if (Array.isArray(value)) return value.map(maskGenerated);
  return isJsonObject(value) ? mapValues(value, maskGenerated) : value;
}

export interface Ignored {
  /** Leaves out what the engine makes up itself: its built-in resource's ids, times, and deposed keys. */
  readonly generated?: boolean;
  /** Leaves out dependencies, which include what the removed provisioners referred to. */
  readonly dependencies?: boolean;
  /** For a state that was worked out from the records: only objects' attributes and status. */
  readonly onlyObjects?: boolean;
}

/** Serial, lineage and check results are left out. */
function viewOf(state: StateDraft, { generated, dependencies, onlyObjects }: Ignored): StateView {
  const view: StateView = new Map();
  const add = (name: string, entry: JsonObject, byEngine: boolean): void =>
    void view.set(name, generated && byEngine ? (maskGenerated(entry) as JsonObject) : entry);
  for (const address of state.addresses()) {
    if (onlyObjects && parseAddress(address).mode === 'data') continue;
    const objects = state
      .at(address)
      .map(({ provider, instance }) => ({ provider, instance, order: canonicalJson(instance.attributes) }));
    let deposedCount = 0;
    for (const { provider, instance } of objects.sort((a, b) => a.order.localeCompare(b.order))) {
      const { deposed, attributes = null, status = null, ...rest } = instance;
      const marks = [rest.sensitive_attributes ?? []].flat().map(canonicalJson).sort();
      const details = {
        ...rest,
        provider,
        sensitive_attributes: marks,
        ...(dependencies && { dependencies: null }),
        deposed: generated ? null : (deposed ?? null),
      };
      const name = deposed ? `${address} (deposed object ${++deposedCount})` : address;
      add(
        name,
        { attributes, status, ...(!onlyObjects && details) },
        parseProviderAddress(provider)?.source === BUILT_IN_PROVIDER,
      );
    }
  }
  const { outputs } = state.top;
  for (const [name, output] of Object.entries(!onlyObjects && isJsonObject(outputs) ? outputs : {}))
    if (isJsonObject(output)) add(`output.${name}`, output, true);
  return view;
}

export function stateDifferences(
  expected: StateDraft,
  actual: StateDraft,
  ignored: Ignored,
): StateDifference[] {
  const [before, after] = [viewOf(expected, ignored), viewOf(actual, ignored)];
  const differing = (a: JsonValue | undefined, b: JsonValue | undefined): string[] =>
    [...new Set([a, b].flatMap((side) => (isJsonObject(side) ? Object.keys(side) : [])))].filter((name) => {
      const [one, other] = [childAt(a, name), childAt(b, name)];
      return ignored.onlyObjects
        ? !equalIgnoringOrder(one, other)
        : canonicalJson(one) !== canonicalJson(other);
    });
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((address): StateDifference[] => {
    const [old, now] = [before.get(address), after.get(address)];
    if (!old || !now) return [{ address, difference: old ? 'missing' : 'extra', fields: [] }];
    const fields = differing(old, now).flatMap((name) =>
      name === 'attributes' ? differing(old.attributes, now.attributes) : [name],
    );
    return fields.length > 0 ? [{ address, difference: 'changed', fields }] : [];
  });
}
