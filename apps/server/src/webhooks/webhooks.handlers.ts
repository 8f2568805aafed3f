import type { CreatedWebhook, CreateWebhook, Page, WebhookDelivery, WebhookSummary } from '#contract';
import type { Principal } from '#core';
import { webhookNamed, type Webhook } from '#domain';
import { addWebhook, listWebhooks, queueDelivery, removeWebhook } from '#ledger';
import { listDeliveries, pageOfList, type Paging } from '#projections';
import { defineCommand, defineQuery } from '../messages.js';

function summaryOf({ name, origin, topics, scope, createdAt, createdBy }: Webhook): WebhookSummary {
  return { name, origin, topics, scope, createdAt, createdBy };
}

export const AddWebhook = defineCommand(
  async ({ ledger }, caller: Principal, request: CreateWebhook): Promise<CreatedWebhook> => {
    const { webhook, secret } = await addWebhook(ledger, caller, request);
    return { ...summaryOf(webhook), secret };
  },
);

export const ListWebhooks = defineQuery(async ({ ledger }, paging: Paging): Promise<Page<WebhookSummary>> =>
  pageOfList((await listWebhooks(ledger)).map(summaryOf), paging),
);

export const RemoveWebhook = defineCommand(
  async ({ ledger }, caller: Principal, name: string): Promise<void> => {
    await removeWebhook(ledger, caller, name);
  },
);

export const TestWebhook = defineCommand(
  async ({ ledger }, { actor }: Principal, name: string): Promise<WebhookDelivery> => {
    const notice = {
      key: ledger.newId(),
      topic: 'test',
      time: ledger.clock().toISOString(),
      actor,
      details: {},
    } as const;
    return queueDelivery(ledger, webhookNamed(await listWebhooks(ledger), name), notice);
  },
);

export const ListDeliveries = defineQuery(
  async ({ ledger, models }, name: string, paging: Paging): Promise<Page<WebhookDelivery>> => {
    const webhook = webhookNamed(await listWebhooks(ledger), name);
    return listDeliveries(await models.current(), webhook, paging);
  },
);
