import type { StreamFormat } from '#core';
import type { DeliveryEvent } from './deliveries.js';
import { WEBHOOKS_STREAM, type WebhookEvent } from './webhooks.js';

function describeWebhookEvent(event: WebhookEvent | DeliveryEvent): object {
  if (event.type === 'DeliveryQueued') return { topic: event.data.notice.topic };
  if (event.type !== 'WebhookAdded') return event.data;
  const { name, origin, topics, scope } = event.data;
  return { name, origin, topics, scope };
}

export const webhookFormats: StreamFormat[] = [WEBHOOKS_STREAM, 'delivery'].map((category) => ({
  category,
  describe: describeWebhookEvent,
}));
