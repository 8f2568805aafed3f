import type { CreatedWebhook, CreateWebhook, WebhookDelivery, WebhookSummary } from '../webhooks.js';
import type { List } from './list.js';
import type { Transport } from './transport.js';

function webhookPath(name: string, rest = ''): string {
  return `/webhooks/${encodeURIComponent(name)}${rest}`;
}

export class WebhooksApi {
  constructor(private readonly transport: Transport) {}

  add(webhook: CreateWebhook): Promise<CreatedWebhook> {
    return this.transport.json('POST', '/webhooks', { body: webhook });
  }

  list(): List<WebhookSummary> {
    return this.transport.list('/webhooks');
  }

  remove(name: string): Promise<void> {
    return this.transport.json('DELETE', webhookPath(name));
  }

  /** Queues a message of the type `test`. */
  test(name: string): Promise<WebhookDelivery> {
    return this.transport.json('POST', webhookPath(name, '/deliveries'));
  }

  deliveries(name: string): List<WebhookDelivery> {
    return this.transport.list(webhookPath(name, '/deliveries'));
  }
}
