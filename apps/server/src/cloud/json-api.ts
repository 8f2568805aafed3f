import { Catch } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { LedgerError } from '#core';
import { ProblemFilter, problemOf, type Refusal } from '../http/problem.filter.js';

const JSON_API = 'application/vnd.api+json';

/** The shortest that the engine takes. An answer without it turns the `cloud` block's snapshots off. */
const SNAPSHOTS = { 'x-terraform-snapshot-interval': '20' };

/** What the engine takes a status to mean. */
const STATUS_OF_CODE: Readonly<Record<string, number>> = {
  // It makes the workspace, or plans to create everything. So nothing else is ever a 404.
  unknown_workspace: 404,
  no_state_version: 404,
  // It waits, and shows none of our text.
  state_locked: 409,
  // It sends the state itself.
  state_not_inline: 422,
};

export function sendDocument(reply: FastifyReply, document: object, status = 200): void {
  reply
    .status(status)
    .headers(SNAPSHOTS)
    .type(JSON_API)
    .send(Buffer.from(JSON.stringify(document)));
}

/** Every list is one page, so none can shift while the engine reads it. */
export function listDocument(data: readonly object[]): object {
  const pagination = { 'current-page': 1, 'next-page': null, 'total-pages': 1, 'total-count': data.length };
  return { data, meta: { pagination } };
}

export function noRemoteExecution(): LedgerError {
  return new LedgerError(
    'invalid',
    'no_remote_execution',
    'tfledger keeps state, and runs nothing remotely.',
    {
      remedy: 'Leave the execution mode local, and run the engine on your own machine or in CI.',
    },
  );
}

@Catch()
export class JsonApiFilter extends ProblemFilter {
  protected override refusalOf(error: LedgerError, reply: FastifyReply): Refusal {
    const { code, status: usual, detail, remedy } = problemOf(error);
    // The engine has texts of its own for a 404 and for some routes' 409, and shows ours for a 423.
    const status = STATUS_OF_CODE[code] ?? { 404: 422, 409: 423 }[usual] ?? usual;
    reply.headers(SNAPSHOTS);
    const title = remedy ? `${detail} ${remedy}` : detail;
    return { status, type: JSON_API, body: { errors: [{ status: String(status), code, title }] } };
  }
}
