import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import type { CreatedWebhook, CreateWebhook, Page, WebhookDelivery, WebhookSummary } from '#api';
import { webhookNamed, type Principal, type Webhook } from '#domain';
import { addWebhook, Ledger, listWebhooks, queueDelivery, removeWebhook } from '#ledger';
import { listDeliveries, pageOfList, ReadModels, type Paging } from '#projections';

function summaryOf({ name, origin, topics, scope, createdAt, createdBy }: Webhook): WebhookSummary {
  return { name, origin, topics, scope, createdAt, createdBy };
}

export class AddWebhook extends Command<CreatedWebhook> {
  constructor(
    readonly caller: Principal,
    readonly request: CreateWebhook,
  ) {
    super();
  }
}

@CommandHandler(AddWebhook)
class AddWebhookHandler implements ICommandHandler<AddWebhook> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ caller, request }: AddWebhook): Promise<CreatedWebhook> {
    const { webhook, secret } = await addWebhook(this.ledger, caller, request);
    return { ...summaryOf(webhook), secret };
  }
}

export class ListWebhooks extends Query<Page<WebhookSummary>> {
  constructor(readonly paging: Paging) {
    super();
  }
}

@QueryHandler(ListWebhooks)
class ListWebhooksHandler implements IQueryHandler<ListWebhooks> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ paging }: ListWebhooks): Promise<Page<WebhookSummary>> {
    return pageOfList((await listWebhooks(this.ledger)).map(summaryOf), paging);
  }
}

export class RemoveWebhook extends Command<void> {
  constructor(
    readonly caller: Principal,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(RemoveWebhook)
class RemoveWebhookHandler implements ICommandHandler<RemoveWebhook> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ caller, name }: RemoveWebhook): Promise<void> {
    await removeWebhook(this.ledger, caller, name);
  }
}

export class TestWebhook extends Command<WebhookDelivery> {
  constructor(
    readonly caller: Principal,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(TestWebhook)
class TestWebhookHandler implements ICommandHandler<TestWebhook> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ caller: { actor }, name }: TestWebhook): Promise<WebhookDelivery> {
    const { ledger } = this;
    const notice = {
      key: ledger.newId(),
      topic: 'test',
      time: ledger.clock().toISOString(),
      actor,
      details: {},
    } as const;
    return queueDelivery(ledger, webhookNamed(await listWebhooks(ledger), name), notice);
  }
}

export class ListDeliveries extends Query<Page<WebhookDelivery>> {
  constructor(
    readonly name: string,
    readonly paging: Paging,
  ) {
    super();
  }
}

@QueryHandler(ListDeliveries)
class ListDeliveriesHandler implements IQueryHandler<ListDeliveries> {
  constructor(
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
  ) {}

  async execute({ name, paging }: ListDeliveries): Promise<Page<WebhookDelivery>> {
    const webhook = webhookNamed(await listWebhooks(this.ledger), name);
    return listDeliveries(await this.models.current(), webhook, paging);
  }
}

export const WEBHOOK_HANDLERS = [
  AddWebhookHandler,
  ListWebhooksHandler,
  RemoveWebhookHandler,
  TestWebhookHandler,
  ListDeliveriesHandler,
];
