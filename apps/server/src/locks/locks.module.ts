import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { LocksController } from './locks.controller.js';
import * as handlers from './locks.handlers.js';

@Module({ controllers: [LocksController], providers: handlersOf(handlers) })
export class LocksModule {}
