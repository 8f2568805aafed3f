import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { BackendController } from './backend.controller.js';
import * as handlers from './backend.handlers.js';

@Module({ controllers: [BackendController], providers: handlersOf(handlers) })
export class BackendModule {}
