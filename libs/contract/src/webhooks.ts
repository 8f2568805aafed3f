import type { JsonObject } from '#core';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { NAME_FORM, PAGING, SCOPE } from './declaring/common-fields.js';
import { listOf, oneOf, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { RunSummary } from './runs.js';

export type WebhookTopic =
  | 'run.failed'
  | 'run.interrupted'
  | 'drift.detected'
  | 'lock.forced'
  | 'doubt.raised'
  | 'violation.started'
  | 'violation.ended'
  | 'protection.changed'
  | 'protection.overridden'
  | 'write.unapproved';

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

const WEBHOOK_TOPICS: readonly WebhookTopic[] = [
  'run.failed',
  'run.interrupted',
  'drift.detected',
  'lock.forced',
  'doubt.raised',
  'violation.started',
  'violation.ended',
  'protection.changed',
  'protection.overridden',
  'write.unapproved',
];

const ADMINS = { needs: 'administer', wholeStore: true } as const;

export const webhookOperations = {
  addWebhook: operation('POST /webhooks', {
    summary: 'Add a webhook; its receiver gets a WebhookMessage for each event',
    ...ADMINS,
    creates: true,
    body: {
      name: text('Names it in commands and in the log.', NAME_FORM),
      url: text('Where messages are posted.'),
      topics: optional(listOf(oneOf('What it hears of. All by default.', WEBHOOK_TOPICS), { minItems: 1 })),
      ...SCOPE,
    } satisfies FieldsOf<CreateWebhook>,
    result: returns.json<CreatedWebhook>('CreatedWebhook'),
  }),
  listWebhooks: operation('GET /webhooks', {
    summary: 'The webhooks',
    ...ADMINS,
    query: PAGING,
    result: returns.page<WebhookSummary>('WebhookSummary'),
  }),
  removeWebhook: operation('DELETE /webhooks/:name', {
    summary: 'Remove a webhook; its pending deliveries are not sent',
    ...ADMINS,
    result: returns.nothing(),
  }),
  testWebhook: operation('POST /webhooks/:name/deliveries', {
    summary: 'Queue a test message',
    ...ADMINS,
    creates: true,
    result: returns.json<WebhookDelivery>('WebhookDelivery'),
  }),
  listDeliveries: operation('GET /webhooks/:name/deliveries', {
    summary: "A webhook's deliveries, newest first",
    ...ADMINS,
    query: PAGING,
    result: returns.page<WebhookDelivery>('WebhookDelivery'),
  }),
};

export class WebhooksApi {
  constructor(private readonly transport: Transport) {}

  add(webhook: CreateWebhook): Promise<CreatedWebhook> {
    return this.transport.call(webhookOperations.addWebhook, webhook);
  }

  list(): List<WebhookSummary> {
    return this.transport.list(webhookOperations.listWebhooks, {});
  }

  remove(name: string): Promise<void> {
    return this.transport.call(webhookOperations.removeWebhook, { name });
  }

  /** Queues a message of the type `test`. */
  test(name: string): Promise<WebhookDelivery> {
    return this.transport.call(webhookOperations.testWebhook, { name });
  }

  deliveries(name: string): List<WebhookDelivery> {
    return this.transport.list(webhookOperations.listDeliveries, { name });
  }
}
