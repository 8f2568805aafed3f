import type { DeliveryEvent, WebhookEvent } from '#domain';

/** What the log shows of the events of webhooks and their deliveries. */
export function describeWebhookEvent(event: WebhookEvent | DeliveryEvent): object {
  if (event.type === 'DeliveryQueued') return { topic: event.data.notice.topic };
  if (event.type !== 'WebhookAdded') return event.data;
  const { name, origin, topics, scope } = event.data;
  return { name, origin, topics, scope };
}
