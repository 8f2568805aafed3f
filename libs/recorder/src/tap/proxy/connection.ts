import { setMaxListeners } from 'node:events';
import type { ClientHttp2Stream, ServerHttp2Stream } from 'node:http2';
import { LedgerError, messageOf } from '#core';
import { actionFailed, grpcPath, methodAt, ProtoMessage, type Method } from '#terraform';
import {
  Call,
  chain,
  type CallOrigin,
  type Interceptor,
  type Next,
  type OpaqueInterceptor,
} from '../call.js';
import type { Provider, ProviderInstance } from '../providers/provider.js';
import { GRPC_STATUS, GrpcError, onMessages, respond, startResponse, unaryCall } from './grpc.js';
import { cancellationOf, relay } from './relay.js';

/** What the calls of one engine command pass through. */
export interface Interception<Exit = unknown> {
  readonly interceptors: readonly Interceptor[];
  readonly opaque?: OpaqueInterceptor;
  /** For reads of our own: runs when the engine has exited, while the instances that it configured still live. */
  readonly afterwards?: (instances: ReadonlyMap<number, ConfiguredInstance>, exit: Exit) => Promise<void>;
}

/** A provider instance for calls of our own, which pass no interceptor. */
export interface ConfiguredInstance {
  readonly provider: Provider;
  readonly origin: CallOrigin;
  open(path: string, cancel?: AbortSignal): Promise<ClientHttp2Stream>;
}

const unimplemented = (): GrpcError => new GrpcError(GRPC_STATUS.unimplemented, 'not implemented');

function asGrpcError(error: unknown): GrpcError {
  if (error instanceof GrpcError) return error;
  const remedy = error instanceof LedgerError && error.remedy ? ` ${error.remedy}` : '';
  return new GrpcError(GRPC_STATUS.internal, `tfledger: ${messageOf(error)}${remedy}`);
}

/** One connection from the engine, which is one instance of a provider. */
export class Connection implements ConfiguredInstance {
  readonly origin: CallOrigin;
  private readonly stopping = new AbortController();
  private readonly send: Next;
  private readonly inFlight = new Set<Promise<void>>();
  private instance: Promise<ProviderInstance> | undefined;
  private closed = false;
  /** Whether the process holds something of this instance, or is about to: it can then serve no other. */
  private isBound = false;
  private isConfigured = false;

  constructor(
    readonly provider: Provider,
    number: number,
    private readonly interception: Interception<never>,
    private readonly obtainProcess: () => Promise<ProviderInstance>,
  ) {
    const stop = this.stopping.signal;
    // The engine's parallelism bounds the calls that wait on it.
    setMaxListeners(0, stop);
    this.origin = { provider: provider.source, providerSchema: provider.schema, connection: number, stop };
    this.send = chain(interception.interceptors, (call) => this.callProvider(call));
  }

  /** A caller that has gone is not answered, but its call runs to the end and is recorded. */
  accept(stream: ServerHttp2Stream, path: string): void {
    stream.on('error', () => undefined);
    const method = methodAt(path);
    if (method) onMessages(stream, (request) => this.track(this.answer(stream, method, request)));
    else if (path.startsWith('/tfplugin')) this.track(this.passThrough(stream, path));
    // The plugin system's own services: the tap reads the provider's output and ends its process.
    else respond(stream, unimplemented());
  }

  async open(path: string, cancel?: AbortSignal): Promise<ClientHttp2Stream> {
    return (await this.started()).open(path, cancel);
  }

  /** Gives up the process if it is idle and has only validated or called functions. A later call gets another. */
  releaseProcess(provider: Provider): Promise<ProviderInstance> | undefined {
    if (provider !== this.provider || this.closed || this.isBound || this.inFlight.size > 0) return undefined;
    const { instance } = this;
    this.instance = undefined;
    return instance;
  }

  /** Ends the interceptors' waits. Resolves when no call is in flight. */
  async drain(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.inFlight);
  }

  /** Ends the provider, and with it any call still in flight. */
  async close(): Promise<void> {
    this.closed = true;
    const instance = await this.instance?.catch(() => undefined);
    await instance?.close();
    await this.drain();
  }

  private track(call: Promise<void>): void {
    this.inFlight.add(call);
    void call.then(() => this.inFlight.delete(call));
  }

  private async answer(caller: ServerHttp2Stream, method: Method, request: Buffer): Promise<void> {
    if (method === 'StopProvider') this.stopping.abort();
    this.isConfigured ||= method === 'ConfigureProvider';
    this.isBound = this.isConfigured || method === 'ValidateProviderConfig';
    try {
      respond(caller, (await this.send(new Call(this.origin, method, ProtoMessage.parse(request)))).encode());
    } catch (error) {
      // The process may have died.
      this.isBound = true;
      respond(caller, asGrpcError(error));
    }
  }

  private async callProvider({ method, request }: Call): Promise<ProtoMessage> {
    const { schema } = this.provider;
    if (method === 'GetProviderSchema') return schema.askedOnce();
    if (method === 'GetResourceIdentitySchemas') {
      if (!schema.responses.identities) throw unimplemented();
      return ProtoMessage.parse(schema.responses.identities);
    }
    if (method === 'StopProvider' && !this.instance) return ProtoMessage.empty;
    const stream = await this.open(grpcPath(schema.protocol, method));
    return ProtoMessage.parse(await unaryCall(stream, request.encode()));
  }

  private async passThrough(caller: ServerHttp2Stream, path: string): Promise<void> {
    const method = path.slice(path.lastIndexOf('/') + 1);
    const cancel = cancellationOf(caller);
    const forward = async (): Promise<{ failed: boolean }> => {
      let failed = false;
      const watch = (event: Buffer): boolean => (failed ||= actionFailed(event));
      await relay(caller, await this.open(path, cancel), method === 'InvokeAction' ? watch : undefined);
      return { failed };
    };
    startResponse(caller);
    // The trailers wait until the call is recorded.
    await (this.interception.opaque?.({ method, origin: this.origin }, forward) ?? forward()).then(
      () => respond(caller),
      (error: unknown) => respond(caller, asGrpcError(error)),
    );
  }

  /** Half of the engine's connections only probe the socket, so a process starts with the first real call. */
  private started(): Promise<ProviderInstance> {
    if (this.closed) throw new GrpcError(GRPC_STATUS.unavailable, 'the engine has exited');
    return (this.instance ??= this.obtainProcess());
  }
}
