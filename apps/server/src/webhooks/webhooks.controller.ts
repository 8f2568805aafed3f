import { Body, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { CreatedWebhook, Page, WebhookDelivery, WebhookSummary } from '#contract';
import type { Principal } from '#core';
import { Caller, NeedsWholeStore } from '../http/access.guard.js';
import { ApiController, Returns, ReturnsNothing, ReturnsPage } from '../http/openapi.js';
import { PageDto } from '../http/validation.js';
import { CreateWebhookDto } from './webhooks.dto.js';
import { AddWebhook, ListDeliveries, ListWebhooks, RemoveWebhook, TestWebhook } from './webhooks.handlers.js';

@ApiController('webhooks')
export class WebhooksController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Post('webhooks')
  @NeedsWholeStore('administer')
  @Returns('CreatedWebhook', 'Add a webhook; its receiver gets a WebhookMessage for each event')
  addWebhook(@Caller() caller: Principal, @Body() webhook: CreateWebhookDto): Promise<CreatedWebhook> {
    return this.commands.execute(new AddWebhook(caller, webhook));
  }

  @Get('webhooks')
  @NeedsWholeStore('administer')
  @ReturnsPage('WebhookSummary', 'The webhooks')
  listWebhooks(@Query() paging: PageDto): Promise<Page<WebhookSummary>> {
    return this.queries.execute(new ListWebhooks(paging));
  }

  @Delete('webhooks/:name')
  @NeedsWholeStore('administer')
  @HttpCode(204)
  @ReturnsNothing('Remove a webhook; its pending deliveries are not sent')
  removeWebhook(@Caller() caller: Principal, @Param('name') name: string): Promise<void> {
    return this.commands.execute(new RemoveWebhook(caller, name));
  }

  @Post('webhooks/:name/deliveries')
  @NeedsWholeStore('administer')
  @Returns('WebhookDelivery', 'Queue a test message')
  testWebhook(@Caller() caller: Principal, @Param('name') name: string): Promise<WebhookDelivery> {
    return this.commands.execute(new TestWebhook(caller, name));
  }

  @Get('webhooks/:name/deliveries')
  @NeedsWholeStore('administer')
  @ReturnsPage('WebhookDelivery', "A webhook's deliveries, newest first")
  listDeliveries(@Param('name') name: string, @Query() paging: PageDto): Promise<Page<WebhookDelivery>> {
    return this.queries.execute(new ListDeliveries(name, paging));
  }
}
