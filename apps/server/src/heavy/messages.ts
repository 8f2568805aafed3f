import { queryOperations, recordingOperations, REST_OPERATIONS, type RestOperation } from '#contract';
import { LedgerError, type Principal } from '#core';
import type { Environment } from '#local';
import type { OnError } from '#store';

/** The queries that redact or analyse, and the upload of a plan, which is parsed. Others work in slices. */
export const HEAVY_OPERATIONS: readonly RestOperation[] = Object.values(REST_OPERATIONS)
  .flatMap((group) => Object.values<RestOperation>(group))
  // Its answer is a stream, and its SQL has a process of its own.
  .filter((operation) => operation !== queryOperations.runQuery)
  .filter((operation) => operation.needs === 'query' || operation === recordingOperations.storeArtifact);

export const [SERVER_THREAD, WORKER_THREAD] = [0, 1];

export interface WorkerSettings {
  readonly env: Environment;
  readonly waitingWriters: Int32Array;
}

export type Job =
  | { readonly kind: 'turn'; readonly consumer: string; readonly partition: string; readonly upTo: number }
  | {
      readonly kind: 'operation';
      readonly operation: number;
      readonly caller: Principal;
      readonly input: { readonly file?: Uint8Array };
    }
  | { readonly kind: 'check' };

export type ToWorker = { readonly id: number; readonly job: Job } | 'stop';

export type FromWorker =
  | { readonly id: number; readonly result: unknown }
  | { readonly id: number; readonly error: SentError }
  | { readonly reported: SentError; readonly where: Parameters<OnError>[1] };

/** A Buffer arrives as its plain bytes. */
export function asBuffer({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length);
}

/** An answer that is already serialised, so that the server's thread need not go through it. */
export class JsonText {
  constructor(readonly bytes: Buffer) {}
}

/** A message keeps an error's text and stack, and none of its other fields. */
export interface SentError {
  readonly error: Error;
  readonly code?: unknown;
  readonly ledger?: Pick<LedgerError, 'kind' | 'code' | 'remedy'>;
}

export function sendable(thrown: unknown): SentError {
  if (!(thrown instanceof Error)) return { error: new Error('Something that is not an Error was thrown') };
  // The logger leaves out a SyntaxError's text, so its class must arrive.
  const error = Object.assign(new (thrown instanceof SyntaxError ? SyntaxError : Error)(thrown.message), {
    stack: thrown.stack,
  });
  const { kind, code, remedy } = thrown as LedgerError;
  return { error, code, ledger: thrown instanceof LedgerError ? { kind, code, remedy } : undefined };
}

export function received({ error, code, ledger }: SentError): Error {
  if (!ledger) return Object.assign(error, { code });
  const { stack, message } = error;
  return Object.assign(new LedgerError(ledger.kind, ledger.code, message, ledger), { stack });
}
