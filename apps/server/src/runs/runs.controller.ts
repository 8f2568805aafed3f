import { Get, Param, Query, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import type { Page, RunCall, RunChange, RunDetail, RunSummary } from '#contract';
import type { Principal } from '#core';
import type { StateRequest } from '#projections';
import { Caller, Needs, OnState } from '../http/access.guard.js';
import { EventStreams } from '../http/event-streams.js';
import { ApiController, Returns, ReturnsFile, ReturnsPage, ReturnsStream } from '../http/openapi.js';
import { sendFile } from '../http/send-file.js';
import { PageDto, RevealingPageDto } from '../http/validation.js';
import { ArtifactDto } from './recording.dto.js';
import { CallFilterDto, CallsDto, ShowRunDto } from './runs.dto.js';
import { ListCalls, ListChanges, ListRuns, ReadArtifact, ShowRun } from './runs.handlers.js';

/** A run is named by its id or the start of it. Its state is checked against the caller's scope on lookup. */
@ApiController('runs')
export class RunsController {
  constructor(
    private readonly queries: QueryBus,
    private readonly streams: EventStreams,
  ) {}

  @Get('states/:state/runs')
  @Needs('query')
  @ReturnsPage('RunSummary', 'Runs, newest first')
  listRuns(@OnState() request: StateRequest, @Query() paging: PageDto): Promise<Page<RunSummary>> {
    return this.queries.execute(new ListRuns(request, paging));
  }

  @Get('runs/:id')
  @Needs('query')
  @Returns('RunDetail', 'One run')
  showRun(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() query: ShowRunDto,
  ): Promise<RunDetail> {
    return this.queries.execute(new ShowRun(caller, id, query));
  }

  @Get('runs/:id/changes')
  @Needs('query')
  @ReturnsPage('RunChange', "What a run's plan changes, and why")
  listRunChanges(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() query: RevealingPageDto,
  ): Promise<Page<RunChange>> {
    return this.queries.execute(new ListChanges(caller, id, query));
  }

  @Get('runs/:id/calls')
  @Needs('query')
  @ReturnsPage('RunCall', "A run's provider calls, with what was sent and answered")
  listCalls(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() query: CallsDto,
  ): Promise<Page<RunCall>> {
    return this.queries.execute(new ListCalls(caller, id, query));
  }

  @Get('runs/:id/calls/events')
  @Needs('query')
  @ReturnsStream('RunCall', 'Each call, again whenever it changes; resume with `cursor` or Last-Event-ID')
  followCalls(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() query: CallFilterDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.streams.send(reply, query.cursor, (paging) =>
      this.queries.execute(new ListCalls(caller, id, { ...query, ...paging, byChange: true })),
    );
  }

  @Get('runs/:id/artifacts/:kind')
  @Needs('read-raw')
  @ReturnsFile(
    "The plan's JSON, or its file without backend settings; secrets included",
    'application/octet-stream',
  )
  async readArtifact(
    @Caller() caller: Principal,
    @Param() { id, kind }: ArtifactDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const bytes = await this.queries.execute(new ReadArtifact(caller, id, kind));
    await sendFile(reply, bytes, 'application/octet-stream');
  }
}
