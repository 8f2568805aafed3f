import { HttpCode, Post, Req } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ApiBody } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { MAX_ADOPTION_BYTES, type AdoptionOutcome } from '#contract';
import type { StateRequest } from '#projections';
import { readAdoption } from '#recording';
import { Needs, OnState } from '../http/access.guard.js';
import { readBody, ReadsOwnBody } from '../http/body.js';
import { ApiController, Returns } from '../http/openapi.js';
import { Adopt } from './doubts.handlers.js';

@ApiController('doubts')
export class AdoptionController {
  constructor(private readonly commands: CommandBus) {}

  @Post('states/:state/doubts/adopt')
  @Needs('write')
  @ReadsOwnBody()
  @HttpCode(200)
  @ApiBody({ schema: { $ref: '#/components/schemas/AdoptObjects' } })
  @Returns('AdoptionOutcome', 'Write the objects that a lookup found into the state, and settle their doubts')
  async adoptObjects(
    @OnState() request: StateRequest,
    @Req() http: FastifyRequest,
  ): Promise<AdoptionOutcome> {
    const { bytes } = await readBody(http, {
      bytes: MAX_ADOPTION_BYTES,
      remedy: 'Adopt one doubt at a time.',
    });
    return this.commands.execute(new Adopt(request, readAdoption(bytes)));
  }
}
