import { Get, HttpCode, Post, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import type { PurgeReport, RotationReport } from '#contract';
import type { Principal } from '#core';
import type { StateRequest } from '#projections';
import { Caller, Needs, NeedsWholeStore, OnState } from '../http/access.guard.js';
import { ApiController, Returns, ReturnsFile } from '../http/openapi.js';
import { Backup, PurgeState, RotateMasterKey } from './admin.handlers.js';

@ApiController('admin')
export class AdminController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Get('backup')
  @NeedsWholeStore('administer')
  @ReturnsFile('Every event, payload and wrapped key, as of one moment', 'application/gzip')
  async backup(@Res() reply: FastifyReply): Promise<void> {
    await reply.type('application/gzip').send(await this.queries.execute(new Backup()));
  }

  @Post('master-key/rotate')
  @NeedsWholeStore('administer')
  @HttpCode(200)
  @Returns('RotationReport', "Rewrap every key with the server's TFLEDGER_NEW_MASTER_KEY")
  rotateMasterKey(@Caller() caller: Principal): Promise<RotationReport> {
    return this.commands.execute(new RotateMasterKey(caller));
  }

  @Post('states/:state/purge')
  @Needs('administer')
  @HttpCode(200)
  @Returns('PurgeReport', 'Erase a deleted state by destroying its keys')
  purgeState(@OnState() request: StateRequest): Promise<PurgeReport> {
    return this.commands.execute(new PurgeState(request));
  }
}
