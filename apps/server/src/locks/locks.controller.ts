import { Body, Get, HttpCode, Post, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { HeldState, Page, StateLock } from '#contract';
import type { Principal } from '#core';
import type { StateRequest } from '#projections';
import { Caller, Needs, OnState } from '../http/access.guard.js';
import { ApiController, Returns, ReturnsNothing, ReturnsPage } from '../http/openapi.js';
import { PageDto } from '../http/validation.js';
import { HoldDto, ReleaseDto } from './locks.dto.js';
import { HoldState, ListLocks, ReleaseState } from './locks.handlers.js';

@ApiController('locks')
export class LocksController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Get('locks')
  @Needs('query')
  @ReturnsPage('StateLock', "The locks on states in the token's scope")
  listLocks(@Caller() caller: Principal, @Query() paging: PageDto): Promise<Page<StateLock>> {
    return this.queries.execute(new ListLocks(caller, paging));
  }

  @Post('states/:state/lock')
  @Needs('plan')
  @HttpCode(200)
  @Returns('HeldState', 'Hold a state by hand')
  holdState(@OnState() request: StateRequest, @Body() body: HoldDto): Promise<HeldState> {
    return this.commands.execute(new HoldState(request, body));
  }

  @Post('states/:state/unlock')
  @Needs('plan')
  @HttpCode(204)
  @ReturnsNothing("Release a lock. Breaking someone else's takes a writer")
  releaseState(@OnState() request: StateRequest, @Body() body: ReleaseDto): Promise<void> {
    return this.commands.execute(new ReleaseState(request, body));
  }
}
