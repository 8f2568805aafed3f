import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { EditsController } from './edits.controller.js';
import * as handlers from './edits.handlers.js';

@Module({ controllers: [EditsController], providers: handlersOf(handlers) })
export class EditsModule {}
