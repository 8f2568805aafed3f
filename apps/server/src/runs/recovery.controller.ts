import { Body, Get, HttpCode, Param, Post, Query, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { FastifyRequest } from 'fastify';
import type { BatchReceipt, KeptRecovery, Page, RecoveryReport, UnrecoveredRun } from '#contract';
import type { Principal } from '#core';
import { Ledger } from '#ledger';
import type { StateRequest } from '#projections';
import { Caller, Needs, OnState } from '../http/access.guard.js';
import { readBody, ReadsOwnBody, stateLimit } from '../http/body.js';
import { ApiController, Returns, ReturnsPage, TakesFile } from '../http/openapi.js';
import { PageDto } from '../http/validation.js';
import {
  ListRecoveries,
  ListUnrecoveredRuns,
  PreviewRecovery,
  Recover,
  UploadSpool,
} from './recovery.handlers.js';
import { RecoverDto } from './runs.dto.js';

@ApiController('recovery')
export class RecoveryController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly ledger: Ledger,
  ) {}

  @Get('states/:state/unrecovered-runs')
  @Needs('query')
  @ReturnsPage('UnrecoveredRun', 'The oldest 100 runs with results that no version may hold')
  listUnrecoveredRuns(@OnState() { state }: StateRequest): Promise<Page<UnrecoveredRun>> {
    return this.queries.execute(new ListUnrecoveredRuns(state));
  }

  @Get('runs/:id/recovery')
  @Needs('query')
  @Returns('RecoveryReport', 'What recovering the run would do')
  previewRecovery(@Caller() caller: Principal, @Param('id') id: string): Promise<RecoveryReport> {
    return this.queries.execute(new PreviewRecovery(caller, id));
  }

  @Get('runs/:id/recoveries')
  @Needs('query')
  @ReturnsPage('KeptRecovery', 'The report of each recovery or dismissal of the run, oldest first')
  listRecoveries(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() paging: PageDto,
  ): Promise<Page<KeptRecovery>> {
    return this.queries.execute(new ListRecoveries(caller, id, paging));
  }

  @Post('runs/:id/recovery')
  @Needs('write')
  @HttpCode(200)
  @Returns('RecoveryReport', 'Fence the run off, write its results as a version, and release its lock')
  recover(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Body() request: RecoverDto,
  ): Promise<RecoveryReport> {
    return this.commands.execute(new Recover(caller, id, request));
  }

  @Post('runs/:id/spool')
  @Needs('write')
  @ReadsOwnBody()
  @HttpCode(200)
  @TakesFile()
  @Returns('BatchReceipt', 'Add the records that the run spooled while the server was out of reach')
  async uploadSpool(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Req() http: FastifyRequest,
  ): Promise<BatchReceipt> {
    const { bytes } = await readBody(http, stateLimit(this.ledger.limits));
    return this.commands.execute(new UploadSpool(caller, id, bytes));
  }
}
