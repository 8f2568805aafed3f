import { createHmac, hash } from 'node:crypto';
import { stringifyJson } from '#core';
import type { CallStarted, RecordedObject } from '#recording';
import {
  decodeValue,
  fieldNumber,
  FIELDS,
  hasMark,
  hasUnknown,
  importedStates,
  ProtoMessage,
  splitWriteOnly,
  subjectOf,
  toPlainJson,
  valueFields,
  valuePathOf,
  type PluginValue,
  type ValueField,
} from '#terraform';
import type { Call } from '../call.js';
import { recordedObject, recordedValue } from './recorded-value.js';

/** Provider configuration and ephemeral resources: only the fact of the call and its diagnostics are kept. */
function isNeverStored(call: Call): boolean {
  const subject = subjectOf(call.method);
  return subject === 'provider' || subject === 'ephemeral';
}

/** What a request holds that must not be stored. */
export function withheldInRequest(call: Call): PluginValue[] {
  const { schema } = call;
  if (isNeverStored(call)) return [call.requestValue('config')];
  if (!schema || !hasMark(schema, 'writeOnly')) return [];
  return splitWriteOnly(schema, call.requestValue('config')).writeOnly.map(({ value }) => value);
}

export function withheldInResponse(call: Call, response: ProtoMessage): PluginValue {
  return call.method === 'OpenEphemeralResource' ? call.responseValue(response, 'result') : null;
}

/** Identifies a request in a replay, which has other write-only values and no provider configuration. */
export function requestDigest(call: Call): string | undefined {
  const { schema, method } = call;
  if (isNeverStored(call)) return undefined;
  const stored =
    schema && hasMark(schema, 'writeOnly')
      ? valueFields(method, 'request').reduce(
          (rest, field) =>
            rest.withRequestValue(field, splitWriteOnly(schema, call.requestValue(field)).rest),
          call,
        )
      : call;
  return hash('sha256', Buffer.concat([Buffer.from(method), stored.request.encode()]), 'base64url');
}

/** The response without anything that is never stored, apart from the text of its diagnostics. */
export function storableResponse(call: Call, response: ProtoMessage): ProtoMessage {
  const { schema, method } = call;
  if (isNeverStored(call)) {
    const field = fieldNumber(method, 'response', 'diagnostics') ?? 0;
    return ProtoMessage.of({ [field]: response.repeatedBytes(field) });
  }
  if (!schema || !hasMark(schema, 'writeOnly')) return response;
  return valueFields(method, 'response').reduce((message, field) => {
    const { rest, writeOnly } = splitWriteOnly(schema, call.responseValue(response, field));
    return writeOnly.length > 0 ? call.withResponseValue(message, field, rest) : message;
  }, response);
}

export function describeRequest(call: Call): CallStarted['request'] {
  const { schema, method } = call;
  if (!schema || isNeverStored(call) || call.operation === 'read-back') return undefined;
  if (method === 'ImportResourceState') return { importId: call.request.string(FIELDS[method].request.id) };
  // A validation is always followed by a call with the same configuration, or by a diagnostic that says enough.
  if (call.operation === 'other') return undefined;
  const fields = valueFields(method, 'request');
  const describe = (...names: ValueField[]): ReturnType<typeof recordedValue> | undefined => {
    const field = names.find((name) => fields.includes(name));
    return field && recordedValue(schema, call.requestValue(field));
  };
  return {
    prior: describe('priorState', 'currentState'),
    planned: describe('plannedState'),
    config: describe('config'),
  };
}

export function describeObject(call: Call, response: ProtoMessage): RecordedObject | undefined {
  const { schema } = call;
  if (call.method !== 'ImportResourceState') return recordedObject(call, response);
  const [state] = importedStates(response, call.type);
  return (
    state &&
    schema && { ...recordedValue(schema, decodeValue(state, schema.type)), schemaVersion: schema.version }
  );
}

/** Keyed fingerprints of the write-only values that a plan or a change is given, once they are known. */
export function fingerprintWriteOnly(call: Call, key: Uint8Array): CallStarted['writeOnly'] {
  const { schema } = call;
  if (!schema || call.operation === 'other' || !hasMark(schema, 'writeOnly')) return undefined;
  const config = call.requestValue('config');
  return splitWriteOnly(schema, config)
    .writeOnly.filter(({ value }) => !hasUnknown(value))
    .map(({ path, value }) => ({
      path: valuePathOf(schema, config, path),
      fingerprint: createHmac('sha256', key)
        .update(stringifyJson(toPlainJson(value)))
        .digest('base64url'),
    }));
}
