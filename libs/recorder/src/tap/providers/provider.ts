import type { ClientHttp2Stream } from 'node:http2';
import type { ProviderSchema } from '#terraform';
import type { ListErrors } from './list-errors.js';

/** What stands behind one of the engine's connections. */
export interface ProviderInstance {
  /** Starts a gRPC call. */
  open(path: string, cancel?: AbortSignal): ClientHttp2Stream;
  close(): Promise<void>;
}

/** A provider that the tap offers to the engine. */
export interface Provider {
  readonly source: string;
  readonly schema: ProviderSchema;
  readonly listErrors?: ListErrors;
  /** Called for a connection when the first of its calls has passed every interceptor. */
  start(): Promise<ProviderInstance>;
  close(): Promise<void>;
}
