import { setMaxListeners } from 'node:events';
import type { ServerHttp2Stream } from 'node:http2';
import { LedgerError, messageOf } from '#core';
import { ProtoMessage, actionFailed, grpcPath, methodAt } from '#plugin';
import type { Method } from '#plugin';
import { Call, chain } from '../call.js';
import type { CallOrigin, Interceptor, Next, OpaqueInterceptor } from '../call.js';
import type { Provider, ProviderInstance } from '../providers/provider.js';
import {
  GRPC_STATUS,
  GrpcError,
  callEnded,
  endResponse,
  onMessages,
  startResponse,
  unaryCall,
} from './grpc.js';

/** What the calls of one engine command pass through. */
export interface Interception {
  readonly interceptors: readonly Interceptor[];
  readonly opaque?: OpaqueInterceptor;
}

const unimplemented = (): GrpcError => new GrpcError(GRPC_STATUS.unimplemented, 'not implemented');

function asGrpcError(error: unknown): GrpcError {
  if (error instanceof GrpcError) return error;
  const remedy = error instanceof LedgerError && error.remedy ? ` ${error.remedy}` : '';
  return new GrpcError(GRPC_STATUS.internal, `tfledger: ${messageOf(error)}${remedy}`);
}

/** One connection from the engine, which is one instance of a provider. */
export class Connection {
  private readonly stopping = new AbortController();
  private readonly origin: CallOrigin;
  private readonly send: Next;
  private readonly inFlight = new Set<Promise<void>>();
  private instance: Promise<ProviderInstance> | undefined;
  private closed = false;

  constructor(
    private readonly provider: Provider,
    number: number,
    private readonly interception: Interception,
  ) {
    const stop = this.stopping.signal;
    // The engine's parallelism bounds the calls that wait on it.
    setMaxListeners(0, stop);
    this.origin = { provider: provider.source, providerSchema: provider.schema, connection: number, stop };
    this.send = chain(interception.interceptors, (call) => this.callProvider(call));
  }

  accept(stream: ServerHttp2Stream, path: string): void {
    // A caller that has gone is not answered, but its call runs to the end and is recorded.
    stream.on('error', () => undefined);
    const method = methodAt(path);
    if (method) onMessages(stream, (request) => this.track(stream, this.answer(method, request)));
    else if (path.startsWith('/tfplugin')) this.track(stream, this.passThrough(stream, path));
    // The plugin system's own services: the tap reads the provider's output and ends its process.
    else endResponse(stream.resume(), unimplemented());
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

  private track(stream: ServerHttp2Stream, result: Promise<Buffer | undefined>): void {
    const answered = result
      .catch(asGrpcError)
      .then((outcome) => endResponse(stream, outcome))
      .finally(() => this.inFlight.delete(answered));
    this.inFlight.add(answered);
  }

  private async answer(method: Method, request: Buffer): Promise<Buffer> {
    if (method === 'StopProvider') this.stopping.abort();
    const response = await this.send(new Call(this.origin, method, ProtoMessage.parse(request)));
    return response.encode();
  }

  private async callProvider({ method, request }: Call): Promise<ProtoMessage> {
    const { schema } = this.provider;
    if (method === 'GetProviderSchema') return schema.askedOnce();
    if (method === 'GetResourceIdentitySchemas') {
      if (!schema.responses.identities) throw unimplemented();
      return ProtoMessage.parse(schema.responses.identities);
    }
    if (method === 'StopProvider' && !this.instance) return ProtoMessage.empty;
    const stream = (await this.started()).open(grpcPath(schema.protocol, method));
    return ProtoMessage.parse(await unaryCall(stream, request.encode()));
  }

  private async passThrough(caller: ServerHttp2Stream, path: string): Promise<undefined> {
    const method = path.slice(path.lastIndexOf('/') + 1);
    const forward = async (): Promise<{ failed: boolean }> => {
      const callee = (await this.started()).open(path);
      const ended = callEnded(callee);
      let failed = false;
      if (method === 'InvokeAction') onMessages(callee, (event) => (failed ||= actionFailed(event)));
      // The caller's trailers are left to `track`, so that the call is recorded before it ends.
      if (startResponse(caller)) caller.pipe(callee).pipe(caller, { end: false });
      if (caller.destroyed) callee.destroy();
      else caller.once('close', () => callee.destroy());
      await ended;
      return { failed };
    };
    await (this.interception.opaque?.({ method, origin: this.origin }, forward) ?? forward());
    return undefined;
  }

  /** Half of the engine's connections only probe the socket, so a process starts with the first real call. */
  private started(): Promise<ProviderInstance> {
    if (this.closed) throw new GrpcError(GRPC_STATUS.unavailable, 'the engine has exited');
    return (this.instance ??= this.provider.start());
  }
}
