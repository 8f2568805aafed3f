import {
  didYouMean,
  inScope,
  LedgerError,
  type Aggregate,
  type DomainEvent,
  type EventContext,
  type InlineRef,
} from '#core';
import type { Notice, Topic } from './deliveries.js';

export const WEBHOOKS_STREAM = 'webhooks';

const MAX_WEBHOOKS = 50;

export interface WebhookSettings {
  readonly name: string;
  readonly origin: string;
  readonly topics: readonly Topic[];
  readonly scope: string;
  /** A name can be used again; an id cannot. */
  readonly id: string;
  /** JSON of the URL and the signing secret. */
  readonly endpoint: InlineRef;
}

export type Webhook = WebhookSettings & { readonly createdAt: string; readonly createdBy: string };

export type WebhookEvent =
  DomainEvent<'WebhookAdded', WebhookSettings> | DomainEvent<'WebhookRemoved', { readonly name: string }>;

function evolve(
  webhooks: readonly Webhook[],
  event: WebhookEvent,
  context: EventContext,
): readonly Webhook[] {
  return event.type === 'WebhookAdded'
    ? [...webhooks, { ...event.data, createdAt: context.time, createdBy: context.actor }]
    : webhooks.filter(({ name }) => name !== event.data.name);
}

export const webhooksAggregate: Aggregate<readonly Webhook[], WebhookEvent> = {
  initial: [],
  evolve,
  loading: 'fold',
};

export function webhookNamed(webhooks: readonly Webhook[], name: string): Webhook {
  const found = webhooks.find((webhook) => webhook.name === name);
  if (found) return found;
  const names = webhooks.map((webhook) => webhook.name);
  throw new LedgerError('not-found', 'unknown_webhook', `There is no webhook named ${name}.`, {
    remedy: didYouMean(name, names, 'List them with: tfledger webhook list'),
  });
}

export function decideAddWebhook(webhooks: readonly Webhook[], settings: WebhookSettings): WebhookEvent[] {
  if (webhooks.some(({ name }) => name === settings.name)) {
    throw new LedgerError('conflict', 'webhook_name_taken', `The webhook name ${settings.name} is in use.`, {
      remedy: 'Choose another name, or remove that webhook first.',
    });
  }
  if (webhooks.length >= MAX_WEBHOOKS) {
    throw new LedgerError('conflict', 'too_many_webhooks', `There are already ${MAX_WEBHOOKS} webhooks.`, {
      remedy: 'Remove one first.',
    });
  }
  return [{ type: 'WebhookAdded', data: settings }];
}

/** A new webhook hears nothing of the past, however often the log is read again. */
export function wantsNotice({ topics, scope, createdAt }: Webhook, { topic, state, time }: Notice): boolean {
  return topics.some((wanted) => wanted === topic) && inScope(scope, state ?? '') && time >= createdAt;
}
