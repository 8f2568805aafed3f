import { Module } from '@nestjs/common';
import { GraphController } from './graph.controller.js';
import { GRAPH_HANDLERS } from './graph.handlers.js';

@Module({ controllers: [GraphController], providers: GRAPH_HANDLERS })
export class GraphModule {}
