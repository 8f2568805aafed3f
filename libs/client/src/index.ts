export type * from '#api';
export { MANUAL_LOCK, OVERDUE_SECRET_DAYS, RECENT_REFUSAL_DAYS, REDACTED } from '#api';
export {
  ExactNumber,
  isJsonObject,
  LedgerError,
  stringifyJson,
  type ErrorKind,
  type JsonObject,
  type JsonValue,
} from '#core';
export { nonRetryable, retry, retryable } from '#retry';
export type { FailedAttempt, RetryFailure, RetryOptions, RetryOutcome, RetryPolicy } from '#retry';
export { backendAddress, backendEnvironment } from './backend-settings.js';
export { LedgerClient } from './client.js';
export type { FollowOptions } from './event-stream.js';
export type { Fetch, FetchRequest, FetchResponse } from './fetch.js';
export type { List } from './list.js';
export type { ClientOptions, RenewingClientOptions } from './transport.js';
