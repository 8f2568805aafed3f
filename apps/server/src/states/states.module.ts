import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { StatesController } from './states.controller.js';
import * as handlers from './states.handlers.js';

@Module({ controllers: [StatesController], providers: handlersOf(handlers) })
export class StatesModule {}
