import type { LogEvent } from './audit.js';
import type { FollowOptions } from './client/event-stream.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { PAGING } from './declaring/common-fields.js';
import { flag, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

export interface SecretsQuery {
  /** A target. */
  readonly address?: string;
  /** Only secrets still in use that were last written longer ago than this, such as `90d`. */
  readonly olderThan?: string;
  /** Only secrets still in use that cannot be read back. */
  readonly undetectable?: boolean;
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

export const secretOperations = {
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

  follow(state: string, options: FollowOptions = {}): AsyncIterable<LogEvent> {
    return this.transport.follow(secretOperations.followSecrets, { state }, options);
  }

  /** Write-only attributes whose configured value changed, but which the run's plan will not write. */
  unwritten(runId: string): List<SecretPlace> {
    return this.transport.list(secretOperations.listUnwrittenSecrets, { id: runId });
  }
}
