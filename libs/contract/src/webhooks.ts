import type { JsonObject } from '#core';
import type { RunSummary } from './runs.js';

export type WebhookTopic =
  'run.failed' | 'run.interrupted' | 'drift.detected' | 'lock.forced' | 'doubt.raised';

export interface CreateWebhook {
  readonly name: string;
  readonly url: string;
  /** All by default. */
  readonly topics?: readonly WebhookTopic[];
  /** A glob over state names; `*` by default. */
  readonly scope?: string;
}

export interface WebhookSummary {
  readonly name: string;
  /** The URL without its path and query, which often hold a secret. */
  readonly origin: string;
  readonly topics: readonly WebhookTopic[];
  readonly scope: string;
  readonly createdAt: string;
  readonly createdBy: string;
}

export interface CreatedWebhook extends WebhookSummary {
  /** Verifies signatures. Shown this once. */
  readonly secret: string;
}

export interface WebhookDelivery {
  /** The `webhook-id` header. */
  readonly id: string;
  readonly topic: WebhookTopic | 'test';
  readonly status: 'pending' | 'delivered' | 'abandoned';
  readonly queuedAt: string;
  readonly attempts: number;
  /** When the next attempt may begin. */
  readonly dueAt?: string;
  /** Why the last attempt failed. */
  readonly problem?: string;
}

/** The body that a receiver gets. */
export interface WebhookMessage {
  readonly type: WebhookTopic | 'test';
  /** When it happened. */
  readonly timestamp: string;
  readonly data: {
    readonly actor: string;
    readonly state?: string;
    /** What the log shows of the event. */
    readonly details: JsonObject;
    readonly note?: string;
    /** As it is when the message is sent. */
    readonly run?: RunSummary;
  };
}
