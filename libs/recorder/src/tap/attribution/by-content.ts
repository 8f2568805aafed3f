import { getOrAdd } from '#core';
import {
  decodeValue,
  importedStates,
  toStateJson,
  valueFields,
  type PluginValue,
  type ProtoMessage,
} from '#terraform';
import type { Call, Interceptor } from '../call.js';
import { contentKey, type KnownObject } from './known-objects.js';

const keyOf = (call: Call, value: PluginValue): string | undefined =>
  value === null ? undefined : contentKey(call.type ?? '', toStateJson(value));

const priorKeys = new WeakMap<object, string | undefined>();

/** The content of the existing object that a call is about. */
export function priorKey(call: Call): string | undefined {
  if (!priorKeys.has(call.identity)) priorKeys.set(call.identity, keyOfRequest(call));
  return priorKeys.get(call.identity);
}

function keyOfRequest(call: Call): string | undefined {
  if (call.method !== 'UpgradeResourceState') {
    return keyOf(call, call.requestValue(call.method === 'ReadResource' ? 'currentState' : 'priorState'));
  }
  const { storedObject } = call;
  return storedObject === null ? undefined : contentKey(call.type ?? '', storedObject);
}

/** The contents under which the call's object may come back in a later call. */
function laterValues(call: Call, response: ProtoMessage): PluginValue[] {
  const { method, schema } = call;
  if (method === 'ImportResourceState' && schema) {
    return importedStates(response, call.type).map((state) => decodeValue(state, schema.type));
  }
  if (method !== 'UpgradeResourceState' && method !== 'ReadResource' && method !== 'MoveResourceState')
    return [];
  return valueFields(method, 'response').map((field) => call.responseValue(response, field));
}

/** Recognises existing objects by the content that the engine sends, and follows them as providers change it. */
export class ContentMatcher<Known extends KnownObject = KnownObject> {
  /** `undefined` stands for an object without a known address, such as one being imported. */
  private readonly byContent = new Map<string, Set<Known | undefined>>();
  private readonly matches = new WeakMap<object, Known[]>();

  constructor(objects: Iterable<Known>) {
    for (const object of objects) this.add(contentKey(object.type, object.attributes), [object]);
  }

  /** The objects that the call may be about; none if an object without a known address has the same content. */
  candidates(call: Call): Known[] {
    return getOrAdd(this.matches, call.identity, () => {
      const owners = [...(this.byContent.get(priorKey(call) ?? '') ?? [])];
      return owners.every((owner) => owner !== undefined) ? owners : [];
    });
  }

  /** Names the calls that only one object fits. */
  readonly intercept: Interceptor = async (call, next) => {
    const candidates = this.candidates(call);
    const [only] = candidates.length === 1 ? candidates : [];
    const response = await next(
      only ? call.withTarget({ ...call.target, address: only.address, deposed: only.deposed }) : call,
    );
    try {
      for (const key of laterValues(call, response).map((value) => keyOf(call, value))) {
        if (key) this.add(key, candidates);
      }
    } catch {
      // The engine refuses a value that cannot be read, so it will not come back.
    }
    return response;
  };

  /** Notes that one of these objects, or one without a known address if there are none, now has this content. */
  private add(key: string, owners: readonly Known[]): void {
    const all = getOrAdd(this.byContent, key, () => new Set());
    for (const owner of owners.length > 0 ? owners : [undefined]) all.add(owner);
  }
}
