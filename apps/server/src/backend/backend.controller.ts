import {
  Controller,
  createParamDecorator,
  Delete,
  Get,
  HttpCode,
  Lock,
  Post,
  Req,
  Res,
  Unlock,
} from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { LedgerError } from '#core';
import { Ledger } from '#ledger';
import type { StateRequest } from '#projections';
import { FinishesUnderLock, Needs, OnState, TakesLateDeposits } from '../http/access.guard.js';
import { readBody, ReadsOwnBody, stateLimit } from '../http/body.js';
import { sendFile } from '../http/send-file.js';
import { lenientValidationPipe } from '../http/validation.js';
import {
  DeleteState,
  LockState,
  ReadState,
  UnlockState,
  WriteState,
  type LockConflict,
} from './backend.handlers.js';
import { LockInfoDto } from './lock-info.js';

const LOCKED = 423;

const RequestBody = createParamDecorator(
  (_data: unknown, context) => context.switchToHttp().getRequest<FastifyRequest>().body,
);

/** A later engine may add fields to its lock info, and must still be able to lock. */
const LockInfo = (): ParameterDecorator => RequestBody(lenientValidationPipe);

function lockIdOf({ query }: FastifyRequest): string | undefined {
  const { ID } = query as { ID?: string | string[] };
  return ID?.toString().slice(0, 512) || undefined;
}

function answerLocking(reply: FastifyReply, conflict: LockConflict): void {
  reply.status(conflict ? LOCKED : 200).send(conflict);
}

/** The engine's http backend. Only the outputs role, which needs redaction, waits for a read model. */
@Controller('state')
@ApiExcludeController()
export class BackendController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly ledger: Ledger,
  ) {}

  @Get('*')
  @Needs('read-backend')
  @FinishesUnderLock()
  async read(@OnState() request: StateRequest, @Res() reply: FastifyReply): Promise<void> {
    const file = await this.queries.execute(new ReadState(request));
    if (!file) {
      throw new LedgerError('not-found', 'unknown_state', `${request.state} has no state yet.`, {
        remedy: 'The first apply creates it.',
      });
    }
    await sendFile(reply.header('content-md5', file.md5.toString('base64')), file.bytes);
  }

  @Post('*')
  @Needs('write')
  @FinishesUnderLock()
  @TakesLateDeposits()
  @ReadsOwnBody()
  @HttpCode(200)
  async write(@OnState() request: StateRequest, @Req() http: FastifyRequest): Promise<void> {
    const upload = await readBody(http, stateLimit(this.ledger.limits));
    await this.commands.execute(new WriteState(request, upload, lockIdOf(http)));
  }

  @Delete('*')
  @Needs('write')
  delete(@OnState() request: StateRequest, @Req() http: FastifyRequest): Promise<void> {
    return this.commands.execute(new DeleteState(request, lockIdOf(http)));
  }

  @Lock('*')
  @Needs('plan')
  async lock(
    @OnState() request: StateRequest,
    @LockInfo() info: LockInfoDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    answerLocking(reply, await this.commands.execute(new LockState(request, info)));
  }

  @Unlock('*')
  @Needs('plan')
  @FinishesUnderLock()
  @TakesLateDeposits()
  async unlock(
    @OnState() request: StateRequest,
    @LockInfo() info: LockInfoDto,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    answerLocking(reply, await this.commands.execute(new UnlockState(request, info)));
  }
}
