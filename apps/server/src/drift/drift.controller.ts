import { Get, Query, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import type { DriftFinding, Page } from '#contract';
import { DRIFT_EVENT_TYPES } from '#domain';
import type { StateRequest } from '#projections';
import { ListEvents } from '../audit/audit.handlers.js';
import { Needs, OnState } from '../http/access.guard.js';
import { EventStreams } from '../http/event-streams.js';
import { ApiController, ReturnsPage, ReturnsStream } from '../http/openapi.js';
import { PageDto } from '../http/validation.js';
import { DriftDto } from './drift.dto.js';
import { ListDrift } from './drift.handlers.js';

@ApiController('drift')
export class DriftController {
  constructor(
    private readonly queries: QueryBus,
    private readonly streams: EventStreams,
  ) {}

  @Get('states/:state/drift')
  @Needs('query')
  @ReturnsPage('DriftFinding', 'Open drift findings, oldest first')
  listDrift(@OnState() request: StateRequest, @Query() query: DriftDto): Promise<Page<DriftFinding>> {
    return this.queries.execute(new ListDrift(request, query));
  }

  @Get('states/:state/drift/events')
  @Needs('query')
  @ReturnsStream('LogEvent', 'The drift stream; resume with `cursor` or Last-Event-ID')
  followDrift(
    @OnState() { caller, state }: StateRequest,
    @Query() { cursor }: PageDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.streams.send(reply, cursor, (paging) =>
      this.queries.execute(new ListEvents(caller, { state, type: DRIFT_EVENT_TYPES, ...paging })),
    );
  }
}
