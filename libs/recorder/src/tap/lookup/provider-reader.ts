import { getOrAdd, LedgerError } from '#core';
import {
  decodeIdentity,
  decodeValue,
  encodeIdentity,
  encodeValue,
  FIELDS,
  grpcPath,
  importedObjects,
  listRequest,
  ProtoMessage,
  readDiagnostics,
  readListEvent,
  replacePaths,
  type Diagnostic,
  type FieldPath,
  type PluginValue,
  type Schema,
  type WireObject,
} from '#terraform';
import type { ConfiguredInstance } from '../proxy/connection.js';
import { streamingCall } from '../proxy/grpc.js';
import type { Recorder } from '../recording/recorder.js';
import { ioTurn, within } from '../waits.js';

/** A provider that is throttled retries for many minutes. */
const CALL_TIMEOUT_MS = 90_000;
const MAX_LISTED_OBJECTS = 2000;

/** None of these changes an object. */
type ReadingMethod =
  'ImportResourceState' | 'ReadResource' | 'ReadDataSource' | 'PlanResourceChange' | 'ListResource';

export interface ProviderObject {
  readonly value: PluginValue;
  readonly identity: PluginValue;
  readonly private?: Buffer | undefined;
  /** The attributes that name it where its id does not, as when that is a hash of its content. */
  readonly knownBy?: readonly string[];
}

export interface ReaderOptions {
  readonly instance: ConfiguredInstance;
  readonly type: string;
  readonly recorder: Recorder;
  readonly stop: AbortSignal;
  /** The `provider_meta` that the engine sends. */
  readonly meta?: Buffer | undefined;
}

export function lookupFailure(message: string): LedgerError {
  return new LedgerError('unavailable', 'lookup_failed', message);
}

function throwIfAny([first]: readonly Diagnostic[]): void {
  if (first) throw lookupFailure([first.summary, first.detail].filter(Boolean).join(': '));
}

/** Asks one configured provider about the objects of one type. Each method rejects if the provider reports an error. */
export class ProviderReader {
  readonly type: string;
  readonly schema: Schema;
  readonly identitySchema: Schema | undefined;
  readonly listSchema: Schema | undefined;
  readonly dataSchema: Schema | undefined;
  private readonly listings = new Map<string, Promise<ProviderObject[]>>();

  constructor(private readonly options: ReaderOptions) {
    const { type, instance } = options;
    const { providerSchema } = instance.origin;
    const schema = providerSchema.find('resource', type);
    if (!schema) throw lookupFailure(`the provider no longer has the type ${type}`);
    this.type = type;
    this.schema = schema;
    this.identitySchema = providerSchema.find('identity', type);
    this.listSchema = providerSchema.find('list', type);
    this.dataSchema = providerSchema.find('data', type);
  }

  /** Imports and then reads, as the engine does. Undefined if the provider says that there is no such object. */
  async import(by: { id: string } | { identity: PluginValue }): Promise<ProviderObject | undefined> {
    const { request } = FIELDS.ImportResourceState;
    const response = await this.ask(
      'ImportResourceState',
      'id' in by ? { [request.id]: by.id } : { [request.identity]: encodeIdentity(by.identity) },
    );
    const [imported] = importedObjects(response, this.options.type);
    if (!imported) throw lookupFailure('the import gave no object of this type');
    return this.read(this.decode(imported));
  }

  async read(object: ProviderObject): Promise<ProviderObject | undefined> {
    const { request, response } = FIELDS.ReadResource;
    const answer = await this.ask('ReadResource', {
      [request.currentState]: encodeValue(object.value),
      [request.private]: object.private,
      [request.providerMeta]: this.options.meta,
      [request.currentIdentity]: encodeIdentity(object.identity),
    });
    if (!answer.has(response.newState)) throw lookupFailure('the provider answered a read with nothing');
    const read = this.decode({
      state: answer.message(response.newState),
      identity: answer.message(response.newIdentity),
      private: answer.bytes(response.private),
    });
    return read.value === null ? undefined : read;
  }

  async readData(config: PluginValue): Promise<PluginValue> {
    const { request, response } = FIELDS.ReadDataSource;
    const answer = await this.ask('ReadDataSource', {
      [request.config]: encodeValue(config),
      [request.providerMeta]: this.options.meta,
    });
    return decodeValue(answer.message(response.state), this.dataSchema?.type ?? 'dynamic');
  }

  /** What the provider would make of the object under this configuration. */
  async plan(
    prior: ProviderObject,
    proposed: PluginValue,
    config: PluginValue,
  ): Promise<{ planned: PluginValue; replaces: FieldPath[] }> {
    const { request, response } = FIELDS.PlanResourceChange;
    const answer = await this.ask('PlanResourceChange', {
      [request.priorState]: encodeValue(prior.value),
      [request.proposedNewState]: encodeValue(proposed),
      [request.config]: encodeValue(config),
      [request.priorPrivate]: prior.private,
      [request.providerMeta]: this.options.meta,
      [request.priorIdentity]: encodeIdentity(prior.identity),
    });
    const planned = decodeValue(answer.message(response.plannedState), this.schema.type);
    return { planned, replaces: replacePaths(answer) };
  }

  /** Rejects if there is any sign that the list is incomplete. Doubts of one type share it. */
  async list(config: PluginValue): Promise<ProviderObject[]> {
    const objects = await this.listOnce(listRequest(this.type, config, MAX_LISTED_OBJECTS, true));
    if (objects.length < MAX_LISTED_OBJECTS) return objects;
    throw lookupFailure(`the list has ${MAX_LISTED_OBJECTS} objects or more`);
  }

  /** Rejects unless the API answers a request for objects of this type. */
  async requireAnswering(config: PluginValue): Promise<void> {
    await this.listOnce(listRequest(this.type, config, 1, false));
  }

  private listOnce(request: ProtoMessage): Promise<ProviderObject[]> {
    return getOrAdd(this.listings, request.encode().toString('base64'), () => this.listAnew(request));
  }

  private async listAnew(request: ProtoMessage): Promise<ProviderObject[]> {
    const loggedErrors = (): number | undefined =>
      this.options.instance.provider.listErrors?.countOf(this.type);
    const loggedBefore = loggedErrors();
    const objects = await this.send('ListResource', request, (messages) => {
      const events = messages.map(readListEvent);
      // A warning may stand for an object that was left out.
      throwIfAny(events.flatMap(({ diagnostics }) => diagnostics));
      return events.map((event) => this.decode(event));
    });
    await ioTurn();
    if (loggedErrors() === loggedBefore) return objects;
    throw lookupFailure('the provider logged an error while listing, which TF_LOG=error shows');
  }

  private decode(object: WireObject): ProviderObject {
    return {
      value: decodeValue(object.state, this.schema.type),
      identity: this.identitySchema ? decodeIdentity(object.identity, this.identitySchema) : null,
      private: object.private,
    };
  }

  private ask(
    method: Exclude<ReadingMethod, 'ListResource'>,
    fields: Parameters<typeof ProtoMessage.of>[0],
  ): Promise<ProtoMessage> {
    const request = ProtoMessage.of({ [FIELDS[method].request.typeName]: this.options.type, ...fields });
    return this.send(method, request, ([message]) => {
      if (!message) throw lookupFailure('the provider answered without a message');
      const response = ProtoMessage.parse(message);
      throwIfAny(readDiagnostics(method, response).filter(({ severity }) => severity === 'error'));
      return response;
    });
  }

  private send<T>(method: ReadingMethod, request: ProtoMessage, read: (messages: Buffer[]) => T): Promise<T> {
    const { instance, recorder, type, stop } = this.options;
    stop.throwIfAborted();
    return recorder.lookup({ origin: instance.origin, method, type }, async () => {
      const giveUp = new AbortController();
      const stream = await instance.open(
        grpcPath(instance.origin.providerSchema.protocol, method),
        giveUp.signal,
      );
      const messages: Buffer[] = [];
      const ended = streamingCall(stream, request.encode(), (message) => {
        if (messages.length < MAX_LISTED_OBJECTS) messages.push(message);
      });
      if (!(await within(ended, CALL_TIMEOUT_MS, stop))) {
        giveUp.abort();
        throw lookupFailure(`the provider did not answer within ${CALL_TIMEOUT_MS / 1000} seconds`);
      }
      await ended;
      return read(messages);
    });
  }
}
