import { Controller, Delete, Get, HttpCode, Lock, Post, Req, Res, Unlock } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Invocation } from '#bus';
import { LedgerError, may } from '#core';
import { engineOperations, expectWrite, stateHead, type WriteIntent } from '#features/states';
import { Ledger } from '#store';
import { Buses } from '../buses.js';
import { Access, Admitted, type Admission } from '../http/access.guard.js';
import { readBody, ReadsOwnBody, stateLimit } from '../http/body.js';
import { sendFile } from '../http/send-file.js';
import { SMALL_BODY_BYTES } from '../http/upload-budget.js';
import { lockInfoOfConflict, lockRequestOf, unlockRequestOf } from './lock-info.js';

const LOCKED = 423;
const UNDER_LOCK = { finishesUnderLock: true };

/** `-force` has no flag on the wire: the lock's operation is the only sign that a fork is meant. */
const INTENTS = new Map<string | undefined, WriteIntent>([
  ['state-push', 'forced'],
  ['migration destination state', 'migration'],
]);

type OnState = Required<Admission>;

function lockIdOf({ query }: FastifyRequest): string | undefined {
  const { ID } = query as { ID?: string | string[] };
  return ID?.toString().slice(0, 512) || undefined;
}

/** The engine's http backend. */
@Controller('state')
export class BackendController {
  constructor(
    private readonly buses: Buses,
    private readonly ledger: Ledger,
  ) {}

  @Get('*')
  @Access(engineOperations.readOutputs, UNDER_LOCK)
  async read(@Admitted() { caller, state }: OnState, @Res() reply: FastifyReply): Promise<void> {
    const operation = may(caller, 'read-raw', state) ? engineOperations.read : engineOperations.readOutputs;
    const file = await this.buses.send({ operation, caller, input: { state } });
    if (!file) {
      throw new LedgerError('not-found', 'unknown_state', `${state} has no state yet.`, {
        remedy: 'The first apply creates it.',
      });
    }
    await sendFile(reply.header('content-md5', file.md5.toString('base64')), file.bytes);
  }

  @Post('*')
  @Access(engineOperations.write, UNDER_LOCK)
  @ReadsOwnBody()
  @HttpCode(200)
  async write(@Admitted() { caller, state }: OnState, @Req() http: FastifyRequest): Promise<void> {
    // Not awaited, so that a remote store's round trip passes while the body arrives.
    if (Number(http.headers['content-length']) > SMALL_BODY_BYTES) void expectWrite(this.ledger, state);
    const upload = await readBody(http, stateLimit(this.ledger.limits));
    const lockId = lockIdOf(http);
    const intent = await this.intentOf(state, lockId);
    await this.buses.send({
      operation: engineOperations.write,
      caller,
      input: { state, upload, lockId, intent },
    });
  }

  @Delete('*')
  @Access(engineOperations.delete)
  delete(@Admitted() { caller, state }: OnState, @Req() http: FastifyRequest): Promise<void> {
    return this.buses.send({
      operation: engineOperations.delete,
      caller,
      input: { state, lockId: lockIdOf(http) },
    });
  }

  @Lock('*')
  @Access(engineOperations.lock)
  lock(@Admitted() { caller, state }: OnState, @Res() reply: FastifyReply): Promise<void> {
    const input = { state, lock: lockRequestOf(reply.request.body) };
    return this.answerLocking(reply, { operation: engineOperations.lock, caller, input });
  }

  @Unlock('*')
  @Access(engineOperations.unlock, UNDER_LOCK)
  unlock(@Admitted() { caller, state }: OnState, @Res() reply: FastifyReply): Promise<void> {
    const input = { state, ...unlockRequestOf(reply.request.body) };
    return this.answerLocking(reply, { operation: engineOperations.unlock, caller, input });
  }

  /** If the lock changes before the write is decided, the write is refused whatever its intent. */
  private async intentOf(state: string, lockId: string | undefined): Promise<WriteIntent> {
    const lock = lockId === undefined ? undefined : (await stateHead(this.ledger, state)).lock;
    return (lock?.id === lockId ? INTENTS.get(lock?.operation) : undefined) ?? 'normal';
  }

  private async answerLocking(reply: FastifyReply, attempt: Invocation<{ state: string }>): Promise<void> {
    const conflict = await this.buses
      .send(attempt)
      .catch((error: unknown) => lockInfoOfConflict(this.ledger, attempt.input.state, error));
    reply.status(conflict ? LOCKED : 200).send(conflict);
  }
}
