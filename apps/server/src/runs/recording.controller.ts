import { Body, HttpCode, Param, Post, Put, Req } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ApiBody } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { MAX_BATCH_BYTES, type BatchReceipt, type RunSession } from '#contract';
import type { Principal } from '#core';
import { Ledger } from '#ledger';
import type { StateRequest } from '#projections';
import { Caller, Needs, OnState, TakesLateDeposits } from '../http/access.guard.js';
import { readBody, ReadsOwnBody, stateLimit } from '../http/body.js';
import { ApiController, Returns, ReturnsNothing, TakesFile } from '../http/openapi.js';
import { ArtifactDto, StartRunDto } from './recording.dto.js';
import { AppendRecords, OpenRun, StoreArtifact } from './recording.handlers.js';

/** What the runner calls. Only starting a run waits for a read model. */
@ApiController('recording')
export class RecordingController {
  constructor(
    private readonly commands: CommandBus,
    private readonly ledger: Ledger,
  ) {}

  @Post('states/:state/runs')
  @Needs('plan')
  @Returns('RunSession', "Start a run, or continue a saved plan's")
  startRun(@OnState() request: StateRequest, @Body() start: StartRunDto): Promise<RunSession> {
    return this.commands.execute(new OpenRun(request, start));
  }

  @Post('runs/:id/records')
  @Needs('plan')
  @TakesLateDeposits()
  @ReadsOwnBody()
  @HttpCode(200)
  @ApiBody({ schema: { $ref: '#/components/schemas/RecordBatch' } })
  @Returns('BatchReceipt', "Append records, with the run's token")
  async appendRecords(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Req() http: FastifyRequest,
  ): Promise<BatchReceipt> {
    const { bytes } = await readBody(http, { bytes: MAX_BATCH_BYTES, remedy: 'Send fewer records at once.' });
    return this.commands.execute(new AppendRecords(caller, id, bytes));
  }

  @Put('runs/:id/artifacts/:kind')
  @Needs('plan')
  @ReadsOwnBody()
  @HttpCode(204)
  @TakesFile()
  @ReturnsNothing("Store the plan's file or its JSON, with the run's token")
  async storeArtifact(
    @Caller() caller: Principal,
    @Param() { id, kind }: ArtifactDto,
    @Req() http: FastifyRequest,
  ): Promise<void> {
    const { bytes } = await readBody(http, stateLimit(this.ledger.limits));
    await this.commands.execute(new StoreArtifact(caller, id, kind, bytes));
  }
}
