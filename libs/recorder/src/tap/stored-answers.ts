import { isDeepStrictEqual } from 'node:util';
import {
  canonicalJson,
  childType,
  decodeIdentity,
  encodeValue,
  FIELDS,
  fromStateJson,
  isPluginObject,
  ProtoMessage,
  readDiagnostics,
  toStateJson,
  Typed,
  Unknown,
  type PluginValue,
  type ValueType,
} from '#terraform';
import { Call, ifReadable } from './call.js';

const { UpgradeResourceState: UPGRADE, ReadResource: READ } = FIELDS;

function hasEveryAttribute(value: PluginValue, type: ValueType = 'dynamic'): boolean {
  if (value instanceof Typed) return hasEveryAttribute(value.value, value.type);
  if (Array.isArray(value))
    return value.every((item, index) => hasEveryAttribute(item, childType(type, index)));
  if (!isPluginObject(value)) return true;
  const names = Object.keys(value);
  if (type[0] === 'object' && names.length !== Object.keys(type[1]).length) return false;
  return names.every((name) => hasEveryAttribute(value[name] ?? null, childType(type, name)));
}

/** Undefined if the schema has changed since the object was stored, with or without a new version. */
export function storedUpgrade(call: Call): ProtoMessage | undefined {
  const { request, schema } = call;
  if (request.integer(UPGRADE.request.version) !== schema?.version) return undefined;
  const value = ifReadable(() => fromStateJson(call.storedObject, schema.type));
  if (!value || !hasEveryAttribute(value, schema.type)) return undefined;
  return ProtoMessage.of({ [UPGRADE.response.upgradedState]: encodeValue(value) });
}

export function storedRead({ request }: Call): ProtoMessage {
  return ProtoMessage.of({
    [READ.response.newState]: request.bytes(READ.request.currentState),
    [READ.response.private]: request.bytes(READ.request.private),
    [READ.response.newIdentity]: request.bytes(READ.request.currentIdentity),
  });
}

/** The read that a refresh would have made before this plan of an object. */
export function readBefore({ origin, type, request }: Call): Call {
  const [read, planned] = [READ.request, FIELDS.PlanResourceChange.request];
  const fields = {
    [read.typeName]: type,
    [read.currentState]: request.bytes(planned.priorState),
    [read.private]: request.bytes(planned.priorPrivate),
    [read.providerMeta]: request.bytes(planned.providerMeta),
    [read.currentIdentity]: request.bytes(planned.priorIdentity),
  };
  return new Call(origin, 'ReadResource', ProtoMessage.of(fields));
}

/** Equal for two values that the engine takes for the same, whatever the order of their sets. */
function textOf(value: PluginValue, type: ValueType = 'dynamic'): string {
  if (value instanceof Unknown) return '?';
  if (value instanceof Typed) return JSON.stringify(value.type) + textOf(value.value, value.type);
  if (Array.isArray(value)) {
    const items = value.map((item, index) => textOf(item, childType(type, index)));
    return `[${(type[0] === 'set' ? items.sort() : items).join()}]`;
  }
  if (!isPluginObject(value)) return canonicalJson(toStateJson(value));
  const members = Object.entries(value).map(
    ([name, item]) => JSON.stringify(name) + textOf(item, childType(type, name)),
  );
  return `{${members.sort().join()}}`;
}

/** Whether a provider's plan leaves the object as it is. */
export function keepsObject(call: Call, response: ProtoMessage): boolean {
  const { request: asked, response: answered } = FIELDS.PlanResourceChange;
  const planned = response.bytes(answered.plannedState);
  if (planned && call.request.bytes(asked.priorState)?.equals(planned)) return true;
  const isSame = (): boolean => {
    const [before, after] = [call.requestValue('priorState'), call.responseValue(response, 'plannedState')];
    const type = call.schema?.type;
    return isDeepStrictEqual(before, after) || textOf(before, type) === textOf(after, type);
  };
  return ifReadable(isSame) ?? false;
}

function contentOf(call: Call, response: ProtoMessage): string {
  const { method, request, schema, origin, type = '' } = call;
  if (method !== 'ReadResource') return textOf(call.responseValue(response, 'upgradedState'), schema?.type);
  // OpenTofu keeps no identities, so it sends none and ignores the answer's.
  const identity = request.has(READ.request.currentIdentity)
    ? origin.providerSchema.find('identity', type)
    : undefined;
  return [
    textOf(call.responseValue(response, 'newState'), schema?.type),
    identity && textOf(decodeIdentity(response.message(READ.response.newIdentity), identity), identity.type),
    response.bytes(READ.response.private)?.toString('base64'),
  ].join('\n');
}

/** Whether the provider's answer to an upgrade or a read gives the engine just what the state did. */
export function isAsStored(call: Call, response: ProtoMessage): boolean {
  const stored = call.method === 'ReadResource' ? storedRead(call) : storedUpgrade(call);
  if (!stored || readDiagnostics(call.method, response).length > 0) return false;
  return ifReadable(() => contentOf(call, stored) === contentOf(call, response)) ?? false;
}
