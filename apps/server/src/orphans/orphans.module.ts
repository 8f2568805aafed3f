import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { OrphansController } from './orphans.controller.js';
import * as handlers from './orphans.handlers.js';

@Module({ controllers: [OrphansController], providers: handlersOf(handlers) })
export class OrphansModule {}
