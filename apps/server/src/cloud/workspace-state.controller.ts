import { constants } from 'node:buffer';
import { Controller, Get, Post, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { LedgerError, may } from '#core';
import { engineOperations, StateLockedError } from '#features/states';
import { cloudOperations, lastingConflict, lockRequestOf, tokenPrintOf } from '#features/workspaces';
import { hashed, inSlices, Ledger } from '#store';
import { readStateVersionRequest, type StateVersionRequest } from '#terraform';
import { Buses } from '../buses.js';
import { Access, Admitted, tokenOf, type Admission } from '../http/access.guard.js';
import { readBody, ReadsOwnBody, stateLimit, tooLarge } from '../http/body.js';
import { sendFile } from '../http/send-file.js';
import { nameOfId, workspaceId } from './documents.js';
import { JsonApiFilter, listDocument, sendDocument } from './json-api.js';

const BY_ID = { decodeState: nameOfId };
const UNDER_LOCK = { ...BY_ID, finishesUnderLock: true };

/** A write holds the state and up to two copies of its values, all in base64. */
const BODY_TO_STATE = 4;

/** To these very words the engine answers by sending the state itself, with its token and in one request. */
const SEND_IT_INLINE = 'param is missing or the value is empty: state';

type OnState = Required<Admission>;

function engineVersionOf({ headers }: FastifyRequest): string {
  const sent = String(headers['terraform-version'] ?? headers['opentofu-version']);
  return /^\d[\w.+-]{0,40}$/.test(sent) ? sent : 'unknown';
}

/** The cloud protocol's locks, state versions and outputs. */
@Controller('cloud/workspaces/:state')
@UseFilters(JsonApiFilter)
export class WorkspaceStateController {
  constructor(
    private readonly buses: Buses,
    private readonly ledger: Ledger,
  ) {}

  @Post('actions/lock')
  @Access(engineOperations.lock, BY_ID)
  async lock(@Admitted() { caller, state }: OnState, @Res() reply: FastifyReply): Promise<void> {
    const { request } = reply;
    const client = { tokenPrint: this.printOf(request), engineVersion: engineVersionOf(request) };
    const input = { state, lock: await lockRequestOf(this.ledger, caller, client) };
    await this.buses
      .send({ operation: engineOperations.lock, caller, input })
      .catch(async (error: unknown) => {
        throw (error instanceof StateLockedError && (await lastingConflict(this.ledger, error))) || error;
      });
    sendDocument(reply, { data: { type: 'workspaces', id: workspaceId(state) } });
  }

  /** It succeeds without the lock too, or the repeat after a lost answer would fail the command. */
  @Post('actions/unlock')
  @Access(engineOperations.unlock, UNDER_LOCK)
  async unlock(@Admitted() { caller, state }: OnState, @Res() reply: FastifyReply): Promise<void> {
    const input = { state, force: false, tokenPrint: this.printOf(reply.request) };
    await this.buses.send({ operation: engineOperations.unlock, caller, input });
    sendDocument(reply, { data: { type: 'workspaces', id: workspaceId(state) } });
  }

  @Post('actions/force-unlock')
  @Access(engineOperations.unlock, BY_ID)
  async forceUnlock(@Admitted() { caller, state }: OnState, @Res() reply: FastifyReply): Promise<void> {
    await this.buses.send({ operation: engineOperations.unlock, caller, input: { state, force: true } });
    sendDocument(reply, { data: { type: 'workspaces', id: workspaceId(state) } });
  }

  @Get('current-state-version')
  @Access(cloudOperations.describe, UNDER_LOCK)
  async currentVersion(@Admitted() on: OnState, @Res() reply: FastifyReply): Promise<void> {
    const version = await this.versionOf(on);
    if (version === undefined)
      throw new LedgerError('not-found', 'no_state_version', 'There is no state yet.');
    // Relative, so that it holds behind any proxy.
    const attributes = { 'hosted-state-download-url': `workspaces/${workspaceId(on.state)}/state` };
    sendDocument(reply, { data: { type: 'state-versions', id: `sv-${version}`, attributes } });
  }

  /** An entry without a type has the engine read the state, which keeps large numbers exact and may be encrypted. */
  @Get('current-state-version-outputs')
  @Access(cloudOperations.describe, UNDER_LOCK)
  async outputs(@Admitted() on: OnState, @Res() reply: FastifyReply): Promise<void> {
    const entry = { type: 'state-version-outputs', id: 'in-the-state', attributes: { name: 'in-the-state' } };
    sendDocument(reply, listDocument((await this.versionOf(on)) === undefined ? [] : [entry]));
  }

  @Get('state')
  @Access(engineOperations.readOutputs, UNDER_LOCK)
  async download(@Admitted() { caller, state }: OnState, @Res() reply: FastifyReply): Promise<void> {
    const operation = may(caller, 'read-raw', state) ? engineOperations.read : engineOperations.readOutputs;
    const file = await this.buses.send({ operation, caller, input: { state } });
    if (!file)
      throw new LedgerError('conflict', 'state_deleted', `${state} was deleted while it was being read.`);
    await sendFile(reply, file.bytes);
  }

  @Post('state-versions')
  @Access(engineOperations.write, UNDER_LOCK)
  @ReadsOwnBody()
  async write(@Admitted() { caller, state }: OnState, @Res() reply: FastifyReply): Promise<void> {
    const { md5 = '', force, state: bytes } = await this.receive(reply.request);
    if (!bytes) {
      const input = { state, md5: Buffer.from(md5, 'hex') };
      if (!force) await this.buses.send({ operation: cloudOperations.announceWrite, caller, input });
      throw new LedgerError('invalid', 'state_not_inline', SEND_IT_INLINE);
    }
    const upload = await hashed(bytes);
    if (upload.md5.toString('hex') !== md5)
      throw new LedgerError('invalid', 'checksum_mismatch', 'The state does not match its md5.');
    await this.buses.send({
      operation: engineOperations.write,
      caller,
      input: { state, upload, tokenPrint: this.printOf(reply.request), intent: force ? 'forced' : 'normal' },
    });
    sendDocument(reply, { data: { type: 'state-versions', id: `sv-${md5}` } }, 201);
  }

  private async receive(request: FastifyRequest): Promise<StateVersionRequest> {
    const limit = stateLimit(this.ledger.limits);
    const bytes = Math.min(limit.bytes * BODY_TO_STATE, constants.MAX_LENGTH);
    const body = await readBody(request, {
      bytes,
      remedy: `That is ${BODY_TO_STATE} times the limit on a state. ${limit.remedy}`,
    });
    const version = await inSlices(readStateVersionRequest(body.bytes));
    if (!version) throw new LedgerError('invalid', 'bad_json', 'The body is not a state version.');
    if ((version.state?.length ?? 0) > limit.bytes) throw tooLarge(limit);
    return version;
  }

  private async versionOf({ caller, state }: OnState): Promise<number | undefined> {
    return (await this.buses.send({ operation: cloudOperations.describe, caller, input: { state } })).version;
  }

  private printOf(request: FastifyRequest): string {
    return tokenPrintOf(this.ledger, tokenOf(request) ?? '');
  }
}
