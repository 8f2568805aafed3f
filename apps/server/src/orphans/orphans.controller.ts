import { Body, Get, HttpCode, Post, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { EditOutcome, OrphanList } from '#contract';
import type { StateRequest } from '#projections';
import { Needs, OnState } from '../http/access.guard.js';
import { ApiController, Returns } from '../http/openapi.js';
import { ForgetOrphansDto, OrphansDto } from './orphans.dto.js';
import { DropOrphans, ListOrphans } from './orphans.handlers.js';

@ApiController('orphans')
export class OrphansController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Get('states/:state/orphans')
  @Needs('query')
  @Returns('OrphanList', 'The objects that the configuration no longer has, by the latest recorded plan')
  listOrphans(@OnState() request: StateRequest, @Query() query: OrphansDto): Promise<OrphanList> {
    return this.queries.execute(new ListOrphans(request, query));
  }

  @Post('states/:state/orphans/forget')
  @Needs('write')
  @HttpCode(200)
  @Returns('EditOutcome', 'Drop orphans from the state without destroying them')
  forgetOrphans(@OnState() request: StateRequest, @Body() body: ForgetOrphansDto): Promise<EditOutcome> {
    return this.commands.execute(new DropOrphans(request, body));
  }
}
