import { handleCommand, handleQuery, pageOfList, type Feature } from '#bus';
import { webhookOperations, type WebhookSummary } from '#contract';
import { queueDelivery } from './deliveries.js';
import type { Notice } from './domain/deliveries.js';
import { webhookFormats } from './domain/format.js';
import { webhookNamed, type Webhook } from './domain/webhooks.js';
import { deliveriesProjection, listDeliveries, OF_DELIVERIES } from './projection.js';
import { addWebhook, listWebhooks, removeWebhook } from './webhooks.js';

function summaryOf({ name, origin, topics, scope, createdAt, createdBy }: Webhook): WebhookSummary {
  return { name, origin, topics, scope, createdAt, createdBy };
}

/** Telling other systems of failures, drift and broken locks. */
export const webhooksFeature: Feature = {
  formats: webhookFormats,
  projections: [deliveriesProjection],
  handlers: [
    handleCommand(webhookOperations.addWebhook, async ({ ledger, caller }, request) => {
      const { webhook, secret } = await addWebhook(ledger, caller, request);
      return { ...summaryOf(webhook), secret };
    }),
    handleQuery(
      webhookOperations.listWebhooks,
      async (reader, paging) => pageOfList((await reader.inspect(listWebhooks)).map(summaryOf), paging),
      { fromStreams: true },
    ),
    handleCommand(webhookOperations.removeWebhook, ({ ledger, caller }, { name }) =>
      removeWebhook(ledger, caller, name),
    ),
    handleCommand(webhookOperations.testWebhook, async ({ ledger, caller: { actor } }, { name }) => {
      const notice: Notice = {
        key: ledger.newId(),
        topic: 'test',
        time: ledger.clock().toISOString(),
        actor,
        details: {},
      };
      return queueDelivery(ledger, webhookNamed(await listWebhooks(ledger), name), notice);
    }),
    handleQuery(
      webhookOperations.listDeliveries,
      async (reader, query) =>
        listDeliveries(reader.tables, webhookNamed(await reader.inspect(listWebhooks), query.name), query),
      OF_DELIVERIES,
    ),
  ],
};
