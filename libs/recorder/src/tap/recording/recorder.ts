import { messageOf, type Clock } from '#core';
import { isMutation, type CallAnswer, type CallFailed, type CallStarted, type RunRecord } from '#recording';
import { hasErrors, mapDiagnosticText, readDiagnostics, type ProtoMessage } from '#terraform';
import { ifReadable, type Call, type CallOrigin, type Interceptor, type OpaqueInterceptor } from '../call.js';
import {
  describeObject,
  describeRequest,
  fingerprintWriteOnly,
  requestDigest,
  storableResponse,
  withheldInRequest,
  withheldInResponse,
} from './describe.js';
import type { Withheld } from './withheld.js';
import type { WriteAheadLog } from './write-ahead-log.js';

export interface RecorderOptions {
  readonly log: WriteAheadLog;
  readonly clock: Clock;
  readonly nextCallNumber: () => number;
  readonly withheld: Withheld;
  readonly fingerprintKey: Uint8Array;
  /** Set for a plan, whose calls change nothing and so need not be sent at once. */
  readonly defers?: boolean;
  /** Picks the validations and plans that are not worth a record. The others' starts then wait for their answers. */
  readonly isRoutine?: ((call: Call, response: ProtoMessage) => boolean) | undefined;
  /** Set for an apply, whose responses are also kept as they were on the wire. */
  readonly replay?: {
    /** The types that the configuration and the state use. Schemas are cut down to them. */
    readonly types: readonly string[];
    /** False if the configuration has ephemeral values: any function call might then carry one. */
    readonly keepsFunctionCalls: boolean;
  };
}

type Unstamped<T> = T extends { call: number } ? Omit<T, 'call' | 'at'> : never;

/** A record about a call, which the recorder numbers and times. */
export type CallRecord = Unstamped<RunRecord>;

/** The values of a larger message are left out of the recording, unless it belongs to a mutation. */
const MAX_READ_BYTES = 8 * 1024 * 1024;
const MAY_BE_ROUTINE: ReadonlySet<Call['method']> = new Set(['ValidateResourceConfig', 'PlanResourceChange']);

function originOf({
  provider,
  providerSchema,
  connection,
}: CallOrigin): Pick<CallStarted, 'provider' | 'protocol' | 'connection'> {
  return { provider, protocol: providerSchema.protocol, connection };
}

/**
 * Records each call. A mutation is passed on only once its intent is durable, and its result is durable
 * before the engine sees it. The interceptors after it use `note`, `save` and `confirm` for their own records.
 */
export class Recorder {
  private readonly numbers = new WeakMap<object, number>();
  /** Each queues the start of a call that may yet prove routine. */
  private readonly heldStarts = new WeakMap<object, () => void>();

  constructor(private readonly options: RecorderOptions) {}

  readonly intercept: Interceptor = async (call, next) => {
    const { log, withheld, isRoutine } = this.options;
    const mutates = isMutation(call.operation);
    withheld.add(ifReadable(() => withheldInRequest(call)) ?? null);
    if (call.method !== 'StopProvider') await log.room();

    const size = call.request.encode().length;
    const started = this.stampNow(call.identity, () => this.started(call));
    if (isRoutine && MAY_BE_ROUTINE.has(call.method))
      this.heldStarts.set(call.identity, () => this.queue(started, size));
    else if (!mutates) this.queue(started, size);
    const refusal = mutates
      ? await this.recordIntent(call.identity, call.origin, started(), size)
      : undefined;
    if (refusal) return call.refusal('The change was not sent to the provider', refusal);

    const end = async (describe: () => CallRecord, bytes = 0): Promise<void> => {
      const ended = this.stampNow(call.identity, describe);
      if (mutates) await log.save(ended(), bytes);
      else this.queue(ended, bytes);
    };
    const response = await next(call).catch(async (error: unknown) => {
      await end(() => this.unanswered(error));
      throw error;
    });
    if (this.heldStarts.has(call.identity) && isRoutine?.(call, response)) return response;
    this.withhold(call, response);
    await end(() => this.ended(call, response), response.encode().length);
    return response;
  };

  /** Nothing is kept of these calls' messages, since we cannot tell what in them is secret. */
  readonly opaque: OpaqueInterceptor = async (call, forward) => {
    const { log } = this.options;
    const operation = call.method === 'InvokeAction' ? 'invoke' : 'other';
    const started = this.stamp(call, {
      type: 'CallStarted',
      method: call.method,
      operation,
      ...originOf(call.origin),
    });
    if (operation === 'other') log.note(started);
    const refusal =
      operation === 'invoke' ? await this.recordIntent(call, call.origin, started, 0) : undefined;
    if (refusal) throw new Error(refusal);

    const { failed } = await forward().catch(async (error: unknown) => {
      await log.save(this.stamp(call, this.unanswered(error)));
      throw error;
    });
    await log.save(
      this.stamp(call, failed ? { type: 'CallFailed', reason: 'error' } : { type: 'CallSucceeded' }),
    );
  };

  /**
   * Records a call that is ours: one made to look for an object in doubt. Its messages are not kept, since they may
   * tell of objects that belong to others, and nothing that is derived from a run must take them for the engine's.
   */
  async lookup<T>(
    call: Pick<Call, 'origin' | 'type'> & { method: string },
    send: () => Promise<T>,
  ): Promise<T> {
    const { log } = this.options;
    const { method, origin, type: resourceType } = call;
    await log.room();
    log.note(
      this.stamp(call, {
        type: 'CallStarted',
        method,
        operation: 'lookup',
        ...originOf(origin),
        resourceType,
      }),
    );
    const result = await send().catch((error: unknown) => {
      log.note(this.stamp(call, { type: 'CallFailed', reason: 'error' }));
      throw error;
    });
    log.note(this.stamp(call, { type: 'CallSucceeded' }));
    return result;
  }

  /** For the engine command that configures the providers for a lookup. */
  readonly interceptLookup: Interceptor = (call, next) =>
    this.lookup(call, async () => {
      this.options.withheld.add(ifReadable(() => withheldInRequest(call)) ?? null);
      const response = await next(call);
      this.withhold(call, response);
      return response;
    });

  /** A response as a record holds it. */
  answer(call: Call, response: ProtoMessage): CallAnswer {
    this.withhold(call, response);
    const diagnostics = readDiagnostics(call.method, response).map((found) =>
      this.options.withheld.scrubDiagnostic(found),
    );
    return {
      object: this.fits(call, response) ? ifReadable(() => describeObject(call, response)) : undefined,
      diagnostics: diagnostics.length > 0 ? diagnostics : undefined,
    };
  }

  /** Sends the record with the next batch. */
  note(call: Call, record: CallRecord): void {
    this.options.log.note(this.stamp(call.identity, record));
  }

  /** Resolves when the record is durable, on the server or in the spool. */
  save(call: Call, record: CallRecord): Promise<void> {
    return this.options.log.save(this.stamp(call.identity, record));
  }

  /** Resolves when the server has the record, and rejects if no further mutation may be sent. */
  confirm(call: Call, record: CallRecord): Promise<void> {
    return this.options.log.confirm(this.stamp(call.identity, record), 0, call.stop);
  }

  private queue(record: () => RunRecord, bytes: number): void {
    const { log, defers } = this.options;
    if (defers) log.defer(record, bytes);
    else log.note(record, bytes);
  }

  /** Resolves with the reason if the mutation must not be sent. */
  private async recordIntent(
    key: object,
    { stop }: CallOrigin,
    started: RunRecord,
    bytes: number,
  ): Promise<string | undefined> {
    const { log } = this.options;
    const stopped = 'The run was stopped first.';
    const refusal = await log.confirm(started, bytes, stop).then(
      () => (stop.aborted ? stopped : undefined),
      (error: unknown) => (stop.aborted ? stopped : messageOf(error)),
    );
    if (refusal) await log.save(this.stamp(key, { type: 'CallFailed', reason: 'not-sent' }));
    return refusal;
  }

  private started(call: Call): CallRecord {
    const { replay, fingerprintKey } = this.options;
    return {
      type: 'CallStarted',
      method: call.method,
      operation: call.operation,
      ...originOf(call.origin),
      resourceType: call.type,
      ...call.target,
      request: this.fits(call, call.request) ? ifReadable(() => describeRequest(call)) : undefined,
      requestDigest: replay && this.isReplayable(call) ? ifReadable(() => requestDigest(call)) : undefined,
      writeOnly: ifReadable(() => fingerprintWriteOnly(call, fingerprintKey)),
    };
  }

  private ended(call: Call, response: ProtoMessage): CallRecord {
    const answer = { ...this.answer(call, response), wire: ifReadable(() => this.wire(call, response)) };
    return hasErrors(call.method, response)
      ? { type: 'CallFailed', reason: 'error', ...answer }
      : { type: 'CallSucceeded', ...answer };
  }

  private withhold(call: Call, response: ProtoMessage): void {
    this.options.withheld.add(ifReadable(() => withheldInResponse(call, response)) ?? null);
  }

  private wire(call: Call, response: ProtoMessage): string | undefined {
    const { replay, withheld } = this.options;
    if (!replay || !this.isReplayable(call)) return undefined;
    if (call.method === 'GetProviderSchema' || call.method === 'GetResourceIdentitySchemas') {
      const { schema, identities } = call.origin.providerSchema.subset(replay.types);
      return (call.method === 'GetProviderSchema' ? schema : identities).toString('base64');
    }
    if (!this.fits(call, response)) return undefined;
    return mapDiagnosticText(call.method, storableResponse(call, response), withheld.scrub)
      .encode()
      .toString('base64');
  }

  private isReplayable(call: Call): boolean {
    if (call.operation === 'read-back') return false;
    return call.method !== 'CallFunction' || this.options.replay?.keepsFunctionCalls === true;
  }

  private fits(call: Call, message: ProtoMessage): boolean {
    return isMutation(call.operation) || message.encode().length <= MAX_READ_BYTES;
  }

  private unanswered(error: unknown): Unstamped<CallFailed> {
    const diagnostics = [
      this.options.withheld.scrubDiagnostic({ severity: 'error', summary: messageOf(error) }),
    ];
    return { type: 'CallFailed', reason: 'no-answer', diagnostics };
  }

  private stamp(key: object, record: CallRecord): RunRecord {
    return this.stampNow(key, () => record)();
  }

  /** Takes the number and the time at once, and leaves the describing until the record is asked for. */
  private stampNow(key: object, describe: () => CallRecord): () => RunRecord {
    // Any further record of a call must follow its start.
    this.heldStarts.get(key)?.();
    this.heldStarts.delete(key);
    const call = this.numbers.get(key) ?? this.options.nextCallNumber();
    this.numbers.set(key, call);
    const at = this.options.clock().getTime();
    return () => ({ ...describe(), call, at });
  }
}
