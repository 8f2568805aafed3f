import { Body, Get, HttpCode, Post, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { EditOutcome, RollbackOutcome, RollbackPreview } from '#contract';
import type { StateRequest } from '#projections';
import { Needs, OnState } from '../http/access.guard.js';
import { ApiController, Returns } from '../http/openapi.js';
import { RollbackDto, RollbackPreviewDto, TaintDto } from './edits.dto.js';
import { PreviewRollback, RollBack, SetTaint } from './edits.handlers.js';

@ApiController('edits')
export class EditsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Post('states/:state/taint')
  @Needs('write')
  @HttpCode(200)
  @Returns('EditOutcome', 'Mark objects to be replaced by the next apply')
  taint(@OnState() request: StateRequest, @Body() body: TaintDto): Promise<EditOutcome> {
    return this.commands.execute(new SetTaint(request, 'taint', body));
  }

  @Post('states/:state/untaint')
  @Needs('write')
  @HttpCode(200)
  @Returns('EditOutcome', 'Take that mark away')
  untaint(@OnState() request: StateRequest, @Body() body: TaintDto): Promise<EditOutcome> {
    return this.commands.execute(new SetTaint(request, 'untaint', body));
  }

  @Get('states/:state/rollback')
  @Needs('query')
  @Returns('RollbackPreview', 'What going back to a version would forget and revive')
  previewRollback(
    @OnState() request: StateRequest,
    @Query() { version }: RollbackPreviewDto,
  ): Promise<RollbackPreview> {
    return this.queries.execute(new PreviewRollback(request, version));
  }

  @Post('states/:state/rollback')
  @Needs('write')
  @HttpCode(200)
  @Returns('RollbackOutcome', 'Append an old version as the newest')
  rollBack(@OnState() request: StateRequest, @Body() body: RollbackDto): Promise<RollbackOutcome> {
    return this.commands.execute(new RollBack(request, body));
  }
}
