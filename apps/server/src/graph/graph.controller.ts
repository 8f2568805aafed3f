import { Get, Query, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import type { Impact, Page, StateGraph, StateLink } from '#contract';
import type { StateRequest } from '#projections';
import { drawGraph } from '#terraform';
import { Needs, OnState } from '../http/access.guard.js';
import { ApiController, Returns, ReturnsFile, ReturnsPage } from '../http/openapi.js';
import { sendFile } from '../http/send-file.js';
import { DrawingDto, GraphDto, ImpactDto, LinksDto } from './graph.dto.js';
import { GetGraph, GetImpact, ListLinks } from './graph.handlers.js';

@ApiController('graph')
export class GraphController {
  constructor(private readonly queries: QueryBus) {}

  @Get('states/:state/graph')
  @Needs('query')
  @Returns('StateGraph', 'The dependency graph of a version, with its cycles and dangling edges')
  getGraph(@OnState() request: StateRequest, @Query() query: GraphDto): Promise<StateGraph> {
    return this.queries.execute(new GetGraph(request, query));
  }

  @Get('states/:state/graph/drawing')
  @Needs('query')
  @ReturnsFile('The dependency graph in DOT or Mermaid', 'text/plain')
  async drawGraph(
    @OnState() request: StateRequest,
    @Query() query: DrawingDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const graph = await this.queries.execute(new GetGraph(request, query));
    await sendFile(reply, Buffer.from(drawGraph(graph, query.format)), 'text/plain; charset=utf-8');
  }

  @Get('states/:state/impact')
  @Needs('query')
  @Returns('Impact', 'What replacing the targets can touch, and in which order; the preview of a taint')
  getImpact(@OnState() request: StateRequest, @Query() query: ImpactDto): Promise<Impact> {
    return this.queries.execute(new GetImpact(request, query));
  }

  @Get('states/:state/links')
  @Needs('query')
  @ReturnsPage(
    'StateLink',
    'The states that this one reads through terraform_remote_state, and those that read it',
  )
  listLinks(@OnState() request: StateRequest, @Query() query: LinksDto): Promise<Page<StateLink>> {
    return this.queries.execute(new ListLinks(request, query));
  }
}
