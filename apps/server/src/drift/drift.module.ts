import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { DriftController } from './drift.controller.js';
import * as handlers from './drift.handlers.js';

@Module({ controllers: [DriftController], providers: handlersOf(handlers) })
export class DriftModule {}
