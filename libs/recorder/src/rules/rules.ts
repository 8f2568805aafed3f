import type { RE2JS } from 're2js';
import type { RetryPolicy } from '#core';
import type { CallOperation } from '#recording';
import type { Located } from '#rules-file';
import type { PathPattern, Target } from '#terraform';

/** An object must fit both lists. An empty list fits all. */
export interface Selector {
  readonly types: readonly Located<string>[];
  readonly targets: readonly Located<Target>[];
}

export interface RetryRule extends Selector {
  /** Where the rule is written, or what a built-in one is for. */
  readonly name: string;
  readonly match: RE2JS;
  readonly operations: readonly CallOperation[];
  readonly retryable: boolean;
  readonly policy: RetryPolicy;
}

export interface WaitField {
  readonly path: Located<PathPattern>;
  readonly pattern: Located<RE2JS>;
}

export interface WaitRule {
  readonly fields: readonly WaitField[];
  readonly timeoutMs: number;
  readonly intervalMs: number;
}

export interface ResourceRule extends Selector {
  readonly writeOnly: readonly { readonly path: Located<PathPattern>; readonly placeholder?: string }[];
  readonly unordered: readonly { readonly path: Located<PathPattern>; readonly key?: Located<PathPattern> }[];
  readonly ignoreDrift: readonly Located<PathPattern>[];
  readonly waitFor?: WaitRule;
}

/** What `tfledger.yaml` says about runs. */
export interface Rules {
  readonly quick?: boolean | undefined;
  readonly maxAgeMs?: number | undefined;
  readonly retry: readonly RetryRule[];
  readonly resources: readonly ResourceRule[];
}
