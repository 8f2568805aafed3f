import { FIELDS, hasUnknown, ProtoMessage } from '#terraform';
import type { Call, CallOrigin, Interceptor } from '../call.js';

const TAG = /^tfledger-lookup:(\d+):/;

function tagOf(bytes: Uint8Array | undefined): RegExpExecArray | null {
  return TAG.exec(Buffer.from(bytes ?? []).toString('latin1'));
}

export interface PlanExchange {
  readonly call: Call;
  readonly response: ProtoMessage;
}

/**
 * Tells which provider instance planned each change, which the protocol does not. Each answer gets a number in
 * its private data, which the engine copies into the plan file. So it is only for a plan that is thrown away.
 */
export class PlanTags {
  private readonly exchanges: PlanExchange[] = [];
  private readonly closings: (() => Promise<unknown>)[] = [];
  private readonly partlyConfigured = new Set<CallOrigin>();

  readonly intercept: Interceptor = async (call, next) => {
    if (call.method === 'ConfigureProvider' && hasUnknown(call.requestValue('config')))
      this.partlyConfigured.add(call.origin);
    if (call.method === 'CloseEphemeralResource') {
      this.closings.push(() => next(call));
      return ProtoMessage.empty;
    }
    if (call.method !== 'PlanResourceChange') return next(call);
    const fields = FIELDS.PlanResourceChange;
    // The second plan of a replacement is given the private data of the first.
    const prior = call.request.bytes(fields.request.priorPrivate);
    const own = prior?.subarray(tagOf(prior)?.[0].length ?? 0);
    const response = await next(call.withRequest(call.request.with(fields.request.priorPrivate, own)));
    const tag = Buffer.from(`tfledger-lookup:${this.exchanges.push({ call, response }) - 1}:`);
    const planned = response.bytes(fields.response.plannedPrivate) ?? Buffer.alloc(0);
    return response.with(fields.response.plannedPrivate, Buffer.concat([tag, planned]));
  };

  exchangeOf(plannedPrivate: Uint8Array | undefined): PlanExchange | undefined {
    const tag = tagOf(plannedPrivate);
    return tag ? this.exchanges[Number(tag[1])] : undefined;
  }

  isFullyConfigured(origin: CallOrigin): boolean {
    return !this.partlyConfigured.has(origin);
  }

  /** They are kept open until the lookup is over, since a provider's credentials may be among them. */
  async closeEphemeralResources(): Promise<void> {
    for (const close of this.closings.splice(0)) await close().catch(() => undefined);
  }
}
