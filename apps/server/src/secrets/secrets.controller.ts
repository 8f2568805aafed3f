import { Get, Param, Query, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import type { Page, SecretPlace, SecretSummary } from '#contract';
import type { Principal } from '#core';
import { SECRET_EVENT_TYPES } from '#domain';
import type { StateRequest } from '#projections';
import { ListEvents } from '../audit/audit.handlers.js';
import { Caller, Needs, OnState } from '../http/access.guard.js';
import { EventStreams } from '../http/event-streams.js';
import { ApiController, ReturnsPage, ReturnsStream } from '../http/openapi.js';
import { PageDto } from '../http/validation.js';
import { SecretsDto } from './secrets.dto.js';
import { ListSecrets, ListUnwrittenSecrets } from './secrets.handlers.js';

@ApiController('secrets')
export class SecretsController {
  constructor(
    private readonly queries: QueryBus,
    private readonly streams: EventStreams,
  ) {}

  @Get('states/:state/secrets')
  @Needs('query')
  @ReturnsPage('SecretSummary', "Each secret's history, without its value")
  listSecrets(@OnState() request: StateRequest, @Query() query: SecretsDto): Promise<Page<SecretSummary>> {
    return this.queries.execute(new ListSecrets(request, query));
  }

  @Get('states/:state/secrets/events')
  @Needs('query')
  @ReturnsStream('LogEvent', 'The secret stream; resume with `cursor` or Last-Event-ID')
  followSecrets(
    @OnState() { caller, state }: StateRequest,
    @Query() { cursor }: PageDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.streams.send(reply, cursor, (paging) =>
      this.queries.execute(new ListEvents(caller, { state, type: SECRET_EVENT_TYPES, ...paging })),
    );
  }

  @Get('runs/:id/unwritten-secrets')
  @Needs('query')
  @ReturnsPage(
    'SecretPlace',
    "Write-only attributes whose value changed, but which the run's plan will not write",
  )
  listUnwrittenSecrets(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() paging: PageDto,
  ): Promise<Page<SecretPlace>> {
    return this.queries.execute(new ListUnwrittenSecrets(caller, id, paging));
  }
}
