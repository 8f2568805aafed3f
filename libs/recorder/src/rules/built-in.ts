import { RE2JS } from 're2js';
import { DEFAULT_RETRY_POLICY } from '#core';
import type { CallOperation } from '#recording';
import type { RetryRule } from './rules.js';

export const READS: readonly CallOperation[] = ['read', 'read-data', 'import'];

/** A bare number would also match a port or an id. */
const status = (codes: string): string => String.raw`(status|code|error|http(/[\d.]+)?)[ :='"(]+(${codes})\b`;

const TRANSIENT: Readonly<Record<string, readonly string[]>> = {
  throttling: [
    status('429'),
    'too ?many ?requests',
    'throttl',
    'rate[ _-]?(limit|exceeded)',
    'request ?limit ?exceeded',
    String.raw`\bSlowDown\b`,
  ],
  network: [
    status('502|503|504'),
    // HashiCorp's retrying HTTP client gives no cause when that was a status of 429 or 5xx.
    String.raw`giving up after \d+ attempt\(s\)\s*$`,
    'bad gateway|service ?unavailable|gateway time-?out',
    'connection (reset|refused|timed out)',
    'broken pipe|unexpected EOF|": EOF',
    'i/o timeout|TLS handshake timeout|Client.Timeout exceeded|timeout awaiting response headers',
    'temporary failure in name resolution|server misbehaving',
    'server sent GOAWAY|client connection lost|server closed idle connection',
  ],
};

let compiled: readonly RetryRule[] | undefined;

/** They follow the user's rules. Compiled on the first failure, which most runs never have. */
export function builtInRules(): readonly RetryRule[] {
  return (compiled ??= Object.entries(TRANSIENT).map(([name, patterns]) => ({
    name: `built-in ${name}`,
    match: RE2JS.compile(patterns.join('|'), RE2JS.CASE_INSENSITIVE),
    operations: READS,
    types: [],
    targets: [],
    retryable: true,
    policy: { ...DEFAULT_RETRY_POLICY, attempts: 4 },
  })));
}
