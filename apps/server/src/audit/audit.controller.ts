import { Get, HttpCode, Post, Query, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import type { LogEvent, Page, RebuildReport, VerifyReport } from '#contract';
import type { Principal } from '#core';
import { Caller, Needs, NeedsWholeStore } from '../http/access.guard.js';
import { EventStreams } from '../http/event-streams.js';
import { ApiController, Returns, ReturnsPage, ReturnsStream } from '../http/openapi.js';
import { EventsDto, LogDto, VerifyDto } from './audit.dto.js';
import { ListEvents, Rebuild, Verify } from './audit.handlers.js';

@ApiController('audit')
export class AuditController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly streams: EventStreams,
  ) {}

  @Get('log')
  @Needs('query')
  @ReturnsPage('LogEvent', 'Events in commit order')
  listEvents(@Caller() caller: Principal, @Query() query: LogDto): Promise<Page<LogEvent>> {
    return this.queries.execute(new ListEvents(caller, query));
  }

  @Get('events')
  @Needs('query')
  @ReturnsStream('LogEvent', 'Past events, then new ones; resume with `cursor` or Last-Event-ID')
  followEvents(
    @Caller() caller: Principal,
    @Query() query: EventsDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.streams.send(reply, query.cursor, (paging) =>
      this.queries.execute(new ListEvents(caller, { ...query, ...paging })),
    );
  }

  @Post('verify')
  @NeedsWholeStore('query')
  @HttpCode(200)
  @Returns('VerifyReport', 'Check every event and payload against the hash chain')
  verify(@Query() query: VerifyDto): Promise<VerifyReport> {
    return this.queries.execute(new Verify(query));
  }

  @Post('rebuild')
  @NeedsWholeStore('administer')
  @HttpCode(200)
  @Returns('RebuildReport', "Rebuild this server's read models from the log")
  rebuild(): Promise<RebuildReport> {
    return this.commands.execute(new Rebuild());
  }
}
