import { YamlValue } from './yaml-value.js';

/** The names that each part of the file takes. A test keeps tfledger.schema.json in step with them. */
export const SETTINGS = {
  file: ['state', 'quick', 'max_age', 'retry', 'resources'],
  retry: ['match', 'on', 'type', 'target', 'retryable', 'attempts', 'backoff', 'max_backoff', 'timeout'],
  on: ['read', 'plan', 'create', 'update', 'delete'],
  resource: ['type', 'target', 'write_only', 'unordered', 'ignore_drift', 'wait_for'],
  write_only: ['path', 'placeholder'],
  unordered: ['path', 'key'],
  wait_for: ['fields', 'timeout', 'interval'],
} as const;

/** Reads only `state`, so that a mistake in a rule does not stand in the way of a query or a recovery. */
export function parseStateSetting(text: string, file: string): string | undefined {
  return YamlValue.parse(text, file).settings(SETTINGS.file).state?.text();
}
