import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { StepsController } from './steps.controller.js';
import * as handlers from './steps.handlers.js';

@Module({ controllers: [StepsController], providers: handlersOf(handlers) })
export class StepsModule {}
