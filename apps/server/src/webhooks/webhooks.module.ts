import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { WebhookDispatcher } from './dispatcher.js';
import { WebhooksController } from './webhooks.controller.js';
import * as handlers from './webhooks.handlers.js';

@Module({ controllers: [WebhooksController], providers: [...handlersOf(handlers), WebhookDispatcher] })
export class WebhooksModule {}
