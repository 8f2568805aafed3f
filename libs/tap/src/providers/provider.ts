import type { ClientHttp2Stream } from 'node:http2';
import type { ProviderSchema } from '#plugin';

/** What stands behind one of the engine's connections. */
export interface ProviderInstance {
  /** Starts a gRPC call. */
  open(path: string): ClientHttp2Stream;
  close(): Promise<void>;
}

/** A provider that the tap offers to the engine. */
export interface Provider {
  readonly source: string;
  readonly schema: ProviderSchema;
  /** Called for a connection when the first of its calls has passed every interceptor. */
  start(): Promise<ProviderInstance>;
  close(): Promise<void>;
}
