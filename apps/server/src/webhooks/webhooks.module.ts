import { Module } from '@nestjs/common';
import { WebhookDispatcher } from './dispatcher.js';
import { WebhooksController } from './webhooks.controller.js';
import { WEBHOOK_HANDLERS } from './webhooks.handlers.js';

@Module({ controllers: [WebhooksController], providers: [...WEBHOOK_HANDLERS, WebhookDispatcher] })
export class WebhooksModule {}
