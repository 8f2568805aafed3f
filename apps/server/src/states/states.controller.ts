import { Delete, Get, HttpCode, Param, Post, Query, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type {
  ImportOutcome,
  Page,
  RejectedWrite,
  StateOverview,
  StateSummary,
  VersionSummary,
} from '#contract';
import type { Principal } from '#core';
import { Ledger } from '#ledger';
import type { StateRequest } from '#projections';
import { DeleteState } from '../backend/backend.handlers.js';
import { Caller, Needs, OnState } from '../http/access.guard.js';
import { readBody, ReadsOwnBody, stateLimit } from '../http/body.js';
import {
  ApiController,
  Returns,
  ReturnsFile,
  ReturnsNothing,
  ReturnsPage,
  TakesFile,
} from '../http/openapi.js';
import { sendFile } from '../http/send-file.js';
import { PageDto } from '../http/validation.js';
import { ExportDto, ImportDto, ListStatesDto, RejectedWriteDto } from './states.dto.js';
import {
  ExportRejectedWrite,
  ExportVersion,
  GetOverview,
  GetState,
  ImportState,
  ListRejectedWrites,
  ListStates,
  ListVersions,
} from './states.handlers.js';

@ApiController('states')
export class StatesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly ledger: Ledger,
  ) {}

  @Get('states')
  @Needs('query')
  @ReturnsPage('StateSummary', "The states in the token's scope, by name")
  listStates(@Caller() caller: Principal, @Query() query: ListStatesDto): Promise<Page<StateSummary>> {
    return this.queries.execute(new ListStates(caller, query));
  }

  @Get('overview')
  @Needs('query')
  @ReturnsPage('StateOverview', 'The states, each with its last run and what needs attention')
  overview(@Caller() caller: Principal, @Query() paging: PageDto): Promise<Page<StateOverview>> {
    return this.queries.execute(new GetOverview(caller, paging));
  }

  @Get('states/:state')
  @Needs('query')
  @Returns('StateSummary', 'One state')
  getState(@OnState() request: StateRequest): Promise<StateSummary> {
    return this.queries.execute(new GetState(request));
  }

  @Delete('states/:state')
  @Needs('write')
  @HttpCode(204)
  @ReturnsNothing('Hide a state from the engine; its history stays')
  deleteState(@OnState() request: StateRequest): Promise<void> {
    return this.commands.execute(new DeleteState(request));
  }

  @Get('states/:state/versions')
  @Needs('query')
  @ReturnsPage('VersionSummary', 'Versions, oldest first')
  listVersions(@OnState() request: StateRequest, @Query() paging: PageDto): Promise<Page<VersionSummary>> {
    return this.queries.execute(new ListVersions(request, paging));
  }

  @Get('states/:state/raw')
  @Needs('read-raw')
  @ReturnsFile('A version exactly as it was written, secrets included')
  async exportVersion(
    @OnState() request: StateRequest,
    @Query() { at }: ExportDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await sendFile(reply, await this.queries.execute(new ExportVersion(request, at)));
  }

  @Post('states/:state/imports')
  @Needs('write')
  @ReadsOwnBody()
  @HttpCode(200)
  @TakesFile()
  @Returns('ImportOutcome', 'Add a state file as the next version')
  async importState(
    @OnState() request: StateRequest,
    @Query() query: ImportDto,
    @Req() http: FastifyRequest,
  ): Promise<ImportOutcome> {
    const { bytes } = await readBody(http, stateLimit(this.ledger.limits));
    return this.commands.execute(new ImportState(request, bytes, query));
  }

  @Get('states/:state/rejected-writes')
  @Needs('query')
  @ReturnsPage('RejectedWrite', 'Writes that were refused and kept, oldest first')
  listRejectedWrites(
    @OnState() request: StateRequest,
    @Query() paging: PageDto,
  ): Promise<Page<RejectedWrite>> {
    return this.queries.execute(new ListRejectedWrites(request, paging));
  }

  @Get('states/:state/rejected-writes/:number/raw')
  @Needs('read-raw')
  @ReturnsFile('A refused write exactly as it was sent, secrets included')
  async exportRejectedWrite(
    @OnState() request: StateRequest,
    @Param() { number }: RejectedWriteDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await sendFile(reply, await this.queries.execute(new ExportRejectedWrite(request, number)));
  }
}
