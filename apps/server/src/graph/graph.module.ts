import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { GraphController } from './graph.controller.js';
import * as handlers from './graph.handlers.js';

@Module({ controllers: [GraphController], providers: handlersOf(handlers) })
export class GraphModule {}
