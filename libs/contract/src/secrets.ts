import type { LogEvent } from './audit.js';
import type { FollowOptions } from './client/event-stream.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type { Authorship } from './common.js';
import { AT, PAGING } from './declaring/common-fields.js';
import { flag, optional, text, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

export interface SecretsQuery {
  /** A target. */
  readonly address?: string;
  /** Only secrets still in use that were last written longer ago than this, such as `90d`. */
  readonly olderThan?: string;
  /** Only secrets still in use that cannot be read back. */
  readonly undetectable?: boolean;
  /** Leave `alsoUsedAt` empty, so that no other state is read. */
  readonly withoutUses?: boolean;
  /** Show the keys of sensitive maps in paths. Values are never shown. */
  readonly reveal?: boolean;
}

export interface SecretEvent {
  readonly type: 'written' | 'unreadable' | 'cleared';
  readonly time: string;
  readonly actor: string;
  readonly who?: string;
  readonly runId?: string;
  readonly version: number;
  /** As for its version. Without `timeKnown`, it happened at `time` or earlier. */
  readonly copied?: Authorship['copied'];
  /** The value written is one that this secret had before. */
  readonly reused?: boolean;
}

export interface SecretPlace {
  readonly address: string;
  readonly path: string;
}

/** A secret's history, without its value. */
export interface SecretSummary extends SecretPlace {
  /** How many distinct successive real values it had. A placeholder is never a write. */
  readonly writes: number;
  readonly unreadableReads: number;
  readonly lastWritten?: SecretEvent;
  readonly ageDays?: number;
  /** Whether an old value ever came back. */
  readonly reused: boolean;
  readonly cleared: boolean;
  /** A `*_wo` attribute, which never reaches state. */
  readonly writeOnly: boolean;
  /** It cannot be read back, so nothing can tell whether it was changed outside. */
  readonly outsideChangesUndetectable: boolean;
  /** Where the same value stands now, in the states of the token's scope; 50 places at most. */
  readonly alsoUsedAt: readonly (SecretPlace & { readonly state: string })[];
  /** The last 100 events, oldest first. */
  readonly history: readonly SecretEvent[];
}

/**
 * `marked`: the state marks it. `schema`: its provider's schema does. `name`, `shape`: it has a credential's.
 * `copy`: it holds a value that is secret elsewhere. `unreadable`: it is compressed, and cannot be inspected.
 */
export type HidingReason = 'marked' | 'schema' | 'name' | 'shape' | 'copy' | 'unreadable';

export type CredentialShape = 'private-key' | 'url-password' | 'assignment' | 'token';

export interface HiddenValue {
  readonly path: string;
  readonly reason: HidingReason;
  readonly shape?: CredentialShape;
  /** Where a copy's secret was first seen. Absent when that state is outside the token's scope. */
  readonly copyOf?: { readonly state: string; readonly address?: string; readonly attribute?: string };
}

export interface ExplainQuery {
  /** One object, or `output.NAME`. */
  readonly address: string;
  readonly path?: string;
  readonly at?: string;
}

export interface SecretExplanation extends SecretPlace {
  readonly version: number;
  /** What is hidden at, above or below the path; 100 at most. Empty when all of it is shown. */
  readonly hidden: readonly HiddenValue[];
}

export interface AllowRequest extends SecretPlace {
  readonly at?: string;
  readonly reason: string;
}

/** An admin's word that the value which stood at a place is harmless. */
export interface SecretAllowance extends SecretPlace {
  readonly id: number;
  readonly reason: string;
  readonly actor: string;
  readonly time: string;
}

const ADDRESS = text('One object, or output.NAME.');

export const secretOperations = {
  explainSecret: operation('GET /states/:state/secrets/explanation', {
    summary: 'Why a value is hidden, without the value',
    needs: 'query',
    query: {
      address: ADDRESS,
      path: optional(text('A field. The whole object by default.')),
      ...AT,
    } satisfies FieldsOf<ExplainQuery>,
    result: returns.json<SecretExplanation>('SecretExplanation'),
  }),
  listAllowances: operation('GET /states/:state/secrets/allowances', {
    summary: 'The values that were declared harmless',
    needs: 'administer',
    query: PAGING,
    result: returns.page<SecretAllowance>('SecretAllowance'),
  }),
  allowValue: operation('POST /states/:state/secrets/allowances', {
    summary: 'Declare the value at a place harmless, so that its copies are shown',
    needs: 'administer',
    creates: true,
    body: {
      address: ADDRESS,
      path: text('The field that holds the value.', { minLength: 1 }),
      ...AT,
      reason: text('Why it is harmless; kept in the log.', { minLength: 1 }),
    } satisfies FieldsOf<AllowRequest>,
    result: returns.json<SecretAllowance>('SecretAllowance'),
  }),
  revokeAllowance: operation('POST /states/:state/secrets/allowances/:allowance/revocation', {
    summary: 'Hide an allowed value again',
    needs: 'administer',
    params: { allowance: wholeNumber('The id of the allowance.', { minimum: 1 }) },
    body: { reason: optional(text('Why; kept in the log.')) },
    result: returns.nothing(),
  }),
  listSecrets: operation('GET /states/:state/secrets', {
    summary: "Each secret's history, without its value",
    needs: 'query',
    query: {
      ...PAGING,
      address: optional(text('Only the secrets of what this target selects.')),
      olderThan: optional(
        text('Only secrets in use that were last written longer ago than this, such as 90d.'),
      ),
      undetectable: flag('Only secrets in use that cannot be read back.'),
      withoutUses: flag('Leave alsoUsedAt empty, so that no other state is read.'),
      reveal: flag('Show the keys of sensitive maps in paths. Closed to readers, and recorded.'),
    } satisfies FieldsOf<SecretsQuery>,
    result: returns.page<SecretSummary>('SecretSummary'),
  }),
  followSecrets: operation('GET /states/:state/secrets/events', {
    summary: 'The secret stream',
    needs: 'query',
    query: PAGING,
    result: returns.events<LogEvent>('LogEvent'),
  }),
  listUnwrittenSecrets: operation('GET /runs/:id/unwritten-secrets', {
    summary: "Write-only attributes whose value changed, but which the run's plan will not write",
    needs: 'query',
    query: PAGING,
    result: returns.page<SecretPlace>('SecretPlace'),
  }),
};

export class SecretsApi {
  constructor(private readonly transport: Transport) {}

  list(state: string, query: SecretsQuery = {}): List<SecretSummary> {
    return this.transport.list(secretOperations.listSecrets, { ...query, state });
  }

  /** Why a value is hidden. */
  explain(state: string, query: ExplainQuery): Promise<SecretExplanation> {
    return this.transport.call(secretOperations.explainSecret, { ...query, state });
  }

  /** Declares a value harmless. It stays hidden where it is marked. */
  allow(state: string, request: AllowRequest): Promise<SecretAllowance> {
    return this.transport.call(secretOperations.allowValue, { ...request, state });
  }

  allowances(state: string): List<SecretAllowance> {
    return this.transport.list(secretOperations.listAllowances, { state });
  }

  disallow(state: string, id: number, reason?: string): Promise<void> {
    return this.transport.call(secretOperations.revokeAllowance, { state, allowance: id, reason });
  }

  follow(state: string, options: FollowOptions = {}): AsyncIterable<LogEvent> {
    return this.transport.follow(secretOperations.followSecrets, { state }, options);
  }

  /** Write-only attributes whose configured value changed, but which the run's plan will not write. */
  unwritten(runId: string): List<SecretPlace> {
    return this.transport.list(secretOperations.listUnwrittenSecrets, { id: runId });
  }
}
