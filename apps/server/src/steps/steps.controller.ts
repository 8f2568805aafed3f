import { Get, Param, Query, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import type { Page, RunAttempt, RunStep, StepObject } from '#contract';
import { stringifyJson, type Principal } from '#core';
import { Caller, Needs } from '../http/access.guard.js';
import { EventStreams } from '../http/event-streams.js';
import { ApiController, ReturnsFile, ReturnsPage, ReturnsStream } from '../http/openapi.js';
import { sendFile } from '../http/send-file.js';
import { PageDto, RevealingPageDto } from '../http/validation.js';
import { StepDto } from './steps.dto.js';
import { ListAttempts, ListStepObjects, ListSteps, ReadRecording } from './steps.handlers.js';

/** A run's state is checked against the caller's scope on lookup. */
@ApiController('steps')
export class StepsController {
  constructor(
    private readonly queries: QueryBus,
    private readonly streams: EventStreams,
  ) {}

  @Get('runs/:id/steps')
  @Needs('query')
  @ReturnsPage('RunStep', "A run's changes and failures, in the order in which they ended")
  listSteps(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() query: RevealingPageDto,
  ): Promise<Page<RunStep>> {
    return this.queries.execute(new ListSteps(caller, id, query));
  }

  @Get('runs/:id/steps/:step/state')
  @Needs('query')
  @ReturnsPage('StepObject', 'The objects after a step')
  listStepObjects(
    @Caller() caller: Principal,
    @Param() step: StepDto,
    @Query() query: RevealingPageDto,
  ): Promise<Page<StepObject>> {
    return this.queries.execute(new ListStepObjects(caller, step, query));
  }

  @Get('runs/:id/attempts')
  @Needs('query')
  @ReturnsPage('RunAttempt', "A run's attempts, with how each was classified")
  listAttempts(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() query: RevealingPageDto,
  ): Promise<Page<RunAttempt>> {
    return this.queries.execute(new ListAttempts(caller, id, query));
  }

  @Get('runs/:id/attempts/events')
  @Needs('query')
  @ReturnsStream('RunAttempt', 'Each attempt as it ends; resume with `cursor` or Last-Event-ID')
  followAttempts(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Query() query: PageDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.streams.send(reply, query.cursor, (paging) =>
      this.queries.execute(new ListAttempts(caller, id, paging)),
    );
  }

  @Get('runs/:id/recording')
  @Needs('read-raw')
  @ReturnsFile('Every record of a run, for a replay; secrets included')
  async readRecording(
    @Caller() caller: Principal,
    @Param('id') id: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const recording = await this.queries.execute(new ReadRecording(caller, id));
    await sendFile(reply, Buffer.from(stringifyJson(recording)));
  }
}
