export type * from '../public-types.js';
export { REDACTED } from '../common.js';
export { MANUAL_LOCK } from '../locks.js';
export { partialRefreshInWords } from '../partial-refresh.js';
export { demandsOf } from '../protections.js';
export { OVERDUE_SECRET_DAYS, RECENT_REFUSAL_DAYS } from '../states.js';
export {
  ExactNumber,
  isJsonObject,
  LedgerError,
  stringifyJson,
  type ErrorKind,
  type JsonObject,
  type JsonValue,
} from '#core';
export { mayEverywhere, mayOn, scopesWith } from '#core';
export { nonRetryable, retry, retryable } from '#core';
export type { FailedAttempt, RetryFailure, RetryOptions, RetryOutcome, RetryPolicy } from '#core';
export { backendAddress, backendEnvironment, cloudServices } from './backend-settings.js';
export { LedgerClient } from './client.js';
export { csvLines } from './csv.js';
export type { FollowOptions } from './event-stream.js';
export type { Fetch, FetchRequest, FetchResponse } from './fetch.js';
export type { List } from './list.js';
export type { QueryRows } from './query-rows.js';
export type { ClientOptions, RenewingClientOptions } from './transport.js';
