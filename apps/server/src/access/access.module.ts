import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { AccessController } from './access.controller.js';
import * as handlers from './access.handlers.js';

@Module({ controllers: [AccessController], providers: handlersOf(handlers) })
export class AccessModule {}
