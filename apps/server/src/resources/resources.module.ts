import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { ResourcesController } from './resources.controller.js';
import * as handlers from './resources.handlers.js';

@Module({ controllers: [ResourcesController], providers: handlersOf(handlers) })
export class ResourcesModule {}
