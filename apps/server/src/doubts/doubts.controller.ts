import { Body, Get, HttpCode, Post, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { DoubtEvidence, DoubtPage, DoubtsOutcome, Page } from '#contract';
import type { StateRequest } from '#projections';
import { Needs, OnState } from '../http/access.guard.js';
import { ApiController, Returns, ReturnsPage } from '../http/openapi.js';
import { PageDto } from '../http/validation.js';
import { RepeatDoubtsDto, SettleDoubtsDto } from './doubts.dto.js';
import { ListDoubts, ListEvidence, Repeat, Settle } from './doubts.handlers.js';

@ApiController('doubts')
export class DoubtsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Get('states/:state/doubts')
  @Needs('query')
  @Returns('DoubtPage', 'The creates and actions whose effect the state may lack, oldest first')
  listDoubts(@OnState() request: StateRequest, @Query() paging: PageDto): Promise<DoubtPage> {
    return this.queries.execute(new ListDoubts(request, paging));
  }

  @Get('states/:state/doubts/evidence')
  @Needs('read-raw')
  @ReturnsPage('DoubtEvidence', 'The same, with what was sent and answered; secrets included')
  listDoubtEvidence(
    @OnState() request: StateRequest,
    @Query() paging: PageDto,
  ): Promise<Page<DoubtEvidence>> {
    return this.queries.execute(new ListEvidence(request, paging));
  }

  @Post('states/:state/doubts/settle')
  @Needs('write')
  @HttpCode(200)
  @Returns('DoubtsOutcome', 'Close doubts')
  settleDoubts(@OnState() request: StateRequest, @Body() body: SettleDoubtsDto): Promise<DoubtsOutcome> {
    return this.commands.execute(new Settle(request, body));
  }

  @Post('states/:state/doubts/repeat')
  @Needs('write')
  @HttpCode(200)
  @Returns('DoubtsOutcome', 'Record that an apply makes these calls again, so that a duplicate may exist')
  repeatDoubts(@OnState() request: StateRequest, @Body() body: RepeatDoubtsDto): Promise<DoubtsOutcome> {
    return this.commands.execute(new Repeat(request, body));
  }
}
