import { getOrAdd, LedgerError, parseJson, type JsonValue } from '#core';
import type { CallOperation } from '#recording';
import {
  changeActionOf,
  decodeValue,
  encodeValue,
  fieldNumber,
  FIELDS,
  ProtoMessage,
  rawStateJson,
  schemaOfCall,
  typeNameOf,
  withDiagnostic,
  type Method,
  type PluginValue,
  type ProviderSchema,
  type Schema,
  type Side,
  type ValueField,
} from '#terraform';

/** One instance of a provider, as the engine sees it. */
export interface CallOrigin {
  /** The source address, such as `registry.terraform.io/hashicorp/aws`. */
  readonly provider: string;
  readonly providerSchema: ProviderSchema;
  /** Tells the instances apart: each alias has its own. */
  readonly connection: number;
  /** Aborts when the engine asks the provider to stop, or goes away. Every wait must end then. */
  readonly stop: AbortSignal;
}

/** What attribution found out. A field is absent when it cannot be known. */
export interface CallTarget {
  readonly address?: string | undefined;
  readonly deposed?: string | undefined;
  readonly alias?: string | undefined;
  /** Set for a read of our own, which the engine did not ask for. */
  readonly operation?: 'read-back' | 'verify';
}

/** Passes a call on, to the later interceptors and at last the provider. It may be used any number of times. */
export type Next = (call: Call) => Promise<ProtoMessage>;

/** Resolves with the response. A failure of the provider is a response with diagnostics; a GrpcError is no answer. */
export type Interceptor = (call: Call, next: Next) => Promise<ProtoMessage>;

/** A streaming call, or one from a later protocol version. Its messages pass through unchanged. */
export interface OpaqueCall {
  readonly method: string;
  readonly origin: CallOrigin;
}

/** `forward` resolves with whether the provider reported an error in a stream that we can read. */
export type OpaqueInterceptor = (
  call: OpaqueCall,
  forward: () => Promise<{ failed: boolean }>,
) => Promise<void>;

const OPERATIONS: Readonly<Partial<Record<Method, CallOperation>>> = {
  ReadResource: 'read',
  ReadDataSource: 'read-data',
  ImportResourceState: 'import',
  PlanResourceChange: 'plan',
};

/** Several interceptors look at the same message; values are never changed in place, so they can share them. */
const decoded = new WeakMap<ProtoMessage, Map<ValueField, PluginValue>>();
const parsed = new WeakMap<ProtoMessage, JsonValue>();

/** A unary call on its way to a provider. It is immutable: the `with` methods return a copy. */
export class Call {
  readonly operation: CallOperation;
  /** The resource, data source or ephemeral type. */
  readonly type: string | undefined;

  constructor(
    readonly origin: CallOrigin,
    readonly method: Method,
    readonly request: ProtoMessage,
    readonly target: CallTarget = {},
    /** Shared by the copies of a call and by the calls made on its behalf. */
    readonly identity: object = {},
  ) {
    const mutation = method === 'ApplyResourceChange' ? changeActionOf(method, request) : undefined;
    this.operation = target.operation ?? mutation ?? OPERATIONS[method] ?? 'other';
    this.type = typeNameOf(method, request);
  }

  get stop(): AbortSignal {
    return this.origin.stop;
  }

  get schema(): Schema | undefined {
    return schemaOfCall(this.origin.providerSchema, this.method, this.type);
  }

  /** Of an UpgradeResourceState call: the attributes, as the state has them; null if it has no JSON. */
  get storedObject(): JsonValue {
    return getOrAdd(parsed, this.request, () => {
      const json = rawStateJson(this.request);
      return json?.length ? parseJson(json.toString()) : null;
    });
  }

  /** Null when the method has no such field or the provider no such type. */
  requestValue(field: ValueField): PluginValue {
    return this.decode('request', this.request, field);
  }

  responseValue(response: ProtoMessage, field: ValueField): PluginValue {
    return this.decode('response', response, field);
  }

  withRequest(request: ProtoMessage): Call {
    return new Call(this.origin, this.method, request, this.target, this.identity);
  }

  withTarget(target: CallTarget): Call {
    return new Call(this.origin, this.method, this.request, target, this.identity);
  }

  withRequestValue(field: ValueField, value: PluginValue): Call {
    return this.withRequest(this.request.with(this.numberOf('request', field), encodeValue(value)));
  }

  withResponseValue(response: ProtoMessage, field: ValueField, value: PluginValue): ProtoMessage {
    return response.with(this.numberOf('response', field), encodeValue(value));
  }

  /** An error response in the provider's stead. An object that was to be changed stays as it was. */
  refusal(summary: string, detail: string): ProtoMessage {
    const { request, response } = FIELDS.ApplyResourceChange;
    const unchanged =
      this.method === 'ApplyResourceChange'
        ? ProtoMessage.of({
            [response.newState]: this.request.bytes(request.priorState),
            [response.private]: this.request.bytes(request.plannedPrivate),
          })
        : ProtoMessage.empty;
    return withDiagnostic(this.method, unchanged, { severity: 'error', summary, detail });
  }

  /** For an ApplyResourceChange call: the ReadResource call that reads back the object in its response. */
  readBack(response: ProtoMessage): Call {
    const [applied, read] = [FIELDS.ApplyResourceChange, FIELDS.ReadResource.request];
    const request = ProtoMessage.of({
      [read.typeName]: this.type,
      [read.currentState]: response.bytes(applied.response.newState),
      [read.private]: response.bytes(applied.response.private),
      [read.providerMeta]: this.request.bytes(applied.request.providerMeta),
      [read.currentIdentity]: response.bytes(applied.response.newIdentity),
    });
    return new Call(this.origin, 'ReadResource', request, this.target, this.identity);
  }

  private numberOf(side: Side, field: ValueField): number {
    const number = fieldNumber(this.method, side, field);
    if (number === undefined) throw new TypeError(`A ${this.method} ${side} has no ${field}.`);
    return number;
  }

  private decode(side: Side, message: ProtoMessage, field: ValueField): PluginValue {
    const known = decoded.get(message) ?? new Map<ValueField, PluginValue>();
    const number = fieldNumber(this.method, side, field);
    if (number === undefined) return null;
    if (!known.has(field)) {
      const schema = this.schema;
      decoded.set(
        message,
        known.set(field, schema ? decodeValue(message.message(number), schema.type) : null),
      );
    }
    return known.get(field) ?? null;
  }
}

/** A value that cannot be read is left out, and the call goes on as it would without the tap. */
export function ifReadable<T>(describe: () => T): T | undefined {
  try {
    return describe();
  } catch (error) {
    if (error instanceof LedgerError) return undefined;
    throw error;
  }
}

/** The first interceptor is the outermost: it sees the call first and the response last. */
export function chain(interceptors: readonly Interceptor[], last: Next): Next {
  return interceptors.reduceRight<Next>((next, interceptor) => (call) => interceptor(call, next), last);
}
