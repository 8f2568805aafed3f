import { getOrAdd, isJsonObject, jsonEqual } from '#core';
import {
  isMutation,
  type CallFailed,
  type CallStarted,
  type CallSucceeded,
  type RunRecord,
} from '#recording';
import { fieldNumber, FIELDS, isPluginObject, ProtoMessage, ProviderSchema, subjectOf } from '#terraform';
import type { Call, Interceptor } from '../../tap/call.js';
import type { Provider } from '../../tap/providers/provider.js';
import { GRPC_STATUS, GrpcError } from '../../tap/proxy/grpc.js';
import { requestDigest } from '../../tap/recording/describe.js';
import { recordedValue } from '../../tap/recording/recorded-value.js';

/** The summary of the error that stands in for an answer which was never recorded. */
export const NO_ANSWER = 'The recording has no answer to this call';
/** Stands in for the ephemeral values, which are never recorded. */
export const EPHEMERAL_STAND_IN = 'tfledger-replay';

interface Exchange {
  readonly start: CallStarted;
  end?: CallSucceeded | CallFailed;
  used: boolean;
}

/** The tap answers these from the provider's schema. */
const ANSWERED_BY_TAP = new Set(['GetProviderSchema', 'GetResourceIdentitySchemas', 'StopProvider']);

const groupOf = (provider: string, method: string, type: string | undefined): string =>
  `${provider} ${method} ${type}`;

/** How many attributes of its configuration and its prior state a recorded call shares with this one. */
function similarityTo(call: Call): (exchange: Exchange) => number {
  const { schema } = call;
  const [config, prior] = (['config', 'priorState'] as const).map(
    (field) => schema && recordedValue(schema, call.requestValue(field)).value,
  );
  const shared = (own: typeof config, other: typeof config): number =>
    isJsonObject(own) && other
      ? Object.entries(own).filter(([name, value]) => jsonEqual(value, other[name] ?? null)).length
      : 0;
  return ({ start: { request } }) =>
    shared(config, request?.config?.value) + shared(prior, request?.prior?.value);
}

/** Answers an engine's calls from the records of an apply. */
export class RecordedAnswers {
  /** What was sent differently than in the run, and was given the nearest recorded answer. */
  readonly inexact = new Set<string>();
  readonly unanswered = new Set<string>();
  usedStandIns = false;
  private readonly groups = new Map<string, Exchange[]>();

  constructor(records: readonly RunRecord[]) {
    const byNumber = new Map<number, Exchange>();
    for (const record of records) {
      if (record.type === 'CallStarted') {
        const exchange = { start: record, used: false };
        const key = groupOf(record.provider, record.method, record.resourceType);
        getOrAdd(this.groups, key, () => []).push(exchange);
        byNumber.set(record.call, exchange);
      } else if (record.type === 'CallSucceeded' || record.type === 'CallFailed') {
        const exchange = byNumber.get(record.call);
        if (exchange) exchange.end = record;
      }
    }
  }

  /** The changes that the run sent and the replay has not. */
  get unsent(): string[] {
    return [...this.groups.values()]
      .flat()
      .filter(({ start, used }) => isMutation(start.operation) && !used)
      .map(({ start }) => start.address ?? start.resourceType ?? start.method);
  }

  hasSchema(source: string): boolean {
    return this.schemaAnswer(source, 'GetProviderSchema') !== undefined;
  }

  /** A provider with the recorded schema and no program. One that the apply never asked has an empty schema. */
  provider(source: string): Provider {
    const [schema, identities] = ['GetProviderSchema', 'GetResourceIdentitySchemas'].map((method) =>
      this.schemaAnswer(source, method),
    );
    return {
      source,
      schema: new ProviderSchema(schema?.protocol ?? 5, {
        schema: schema?.bytes ?? Buffer.alloc(0),
        identities: identities?.bytes,
      }),
      start: () => {
        this.unanswered.add(`an action of ${source}`);
        return Promise.reject(new GrpcError(GRPC_STATUS.unavailable, NO_ANSWER));
      },
      close: () => Promise.resolve(),
    };
  }

  readonly intercept: Interceptor = async (call, next) =>
    ANSWERED_BY_TAP.has(call.method) ? next(call) : this.answer(call);

  private schemaAnswer(source: string, method: string): { protocol?: 5 | 6; bytes: Buffer } | undefined {
    const found = this.groups
      .get(groupOf(source, method, undefined))
      ?.find(({ end }) => end?.wire !== undefined);
    return found && { protocol: found.start.protocol, bytes: Buffer.from(found.end?.wire ?? '', 'base64') };
  }

  private answer(call: Call): ProtoMessage {
    const digest = requestDigest(call);
    const exchange = this.choose(call, digest);
    const { end } = exchange ?? {};
    if (exchange) exchange.used = true;
    if (end?.type === 'CallFailed' && end.reason === 'no-answer')
      throw new GrpcError(GRPC_STATUS.unavailable, end.diagnostics?.[0]?.summary ?? NO_ANSWER);
    if (end?.wire === undefined) return this.withoutAnswer(call);

    const response = ProtoMessage.parse(Buffer.from(end.wire, 'base64'));
    if (call.method === 'OpenEphemeralResource') return this.withStandIns(call, response);
    if (exchange?.start.requestDigest === digest) return response;
    if (call.operation !== 'other' && call.operation !== 'plan')
      this.inexact.add(call.target.address ?? call.type ?? '');
    // The engine lets a provider of the old type system answer with other values than it was sent.
    const legacy = fieldNumber(call.method, 'response', 'legacyTypeSystem');
    return legacy === undefined ? response : response.with(legacy, true);
  }

  /** A change is answered once, and never with the answer for another address. Other answers may be repeated. */
  private choose(call: Call, digest: string | undefined): Exchange | undefined {
    const { operation, method, target } = call;
    const isAddressed = isMutation(operation) || operation === 'read-data';
    const candidates = (this.groups.get(groupOf(call.origin.provider, method, call.type)) ?? []).filter(
      ({ start, used }) =>
        start.operation === operation &&
        !(used && isMutation(operation)) &&
        (!isAddressed || !start.address || !target.address || start.address === target.address),
    );
    const same = candidates.filter(({ start }) => start.requestDigest === digest);
    const unused = same.filter(({ used }) => !used);
    if (same.length > 0)
      return unused.find(({ start }) => start.address === target.address) ?? unused[0] ?? same[0];
    if (operation === 'other') return undefined;
    const similarity = similarityTo(call);
    return candidates
      .map((exchange) => ({ exchange, score: similarity(exchange) * 2 + Number(!exchange.used) }))
      .sort((a, b) => b.score - a.score)[0]?.exchange;
  }

  private withoutAnswer(call: Call): ProtoMessage {
    // These return only diagnostics, and an invalid value would also fail the calls after them.
    if (call.method.startsWith('Validate') || subjectOf(call.method) === 'provider')
      return ProtoMessage.empty;
    this.unanswered.add(call.target.address ?? call.type ?? 'a provider function');
    if (call.method === 'CallFunction') throw new GrpcError(GRPC_STATUS.unavailable, NO_ANSWER);
    return call.refusal(NO_ANSWER, '');
  }

  private withStandIns(call: Call, response: ProtoMessage): ProtoMessage {
    const config = call.requestValue('config');
    if (!isPluginObject(config) || response.has(FIELDS.OpenEphemeralResource.response.result))
      return response;
    this.usedStandIns = true;
    const result = [...(call.schema?.attributes ?? [])].map(
      ([name, { computed, type }]) =>
        [name, config[name] ?? (computed && type === 'string' ? EPHEMERAL_STAND_IN : null)] as const,
    );
    return call.withResponseValue(response, 'result', Object.fromEntries(result));
  }
}
