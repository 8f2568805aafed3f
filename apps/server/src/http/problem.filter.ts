import { STATUS_CODES } from 'node:http';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Problem } from '#contract';
import { LedgerError, messageOf, type ErrorKind } from '#core';
import { isCorruption } from '#store';
import { Logger } from '../logger.js';
import { isAuthenticated } from './access.guard.js';
import { TooManyFailures } from './login-limiter.js';
import { addToLog } from './request-log.js';

/** The engine tries three times and waits as told, so by default it outlasts an outage of twice this. */
const RETRY_AFTER_SECONDS = 10;

const STATUSES: Readonly<Record<ErrorKind, number>> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  'rate-limited': 429,
  internal: 500,
  unavailable: 503,
};

export function problemOf({ kind, code, message, remedy }: LedgerError): Problem {
  const status = STATUSES[kind];
  return { title: STATUS_CODES[status] ?? kind, status, code, detail: message, remedy };
}

/** An error as some protocol tells it. */
export interface Refusal {
  readonly status: number;
  readonly type: string;
  readonly body: object;
}

function asProblem(error: LedgerError): Refusal {
  const body = problemOf(error);
  return { status: body.status, type: 'application/problem+json', body };
}

export function sendProblem(reply: FastifyReply, error: LedgerError, refusal = asProblem(error)): void {
  const { kind } = error;
  if (kind === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  if (kind === 'unavailable') reply.header('retry-after', RETRY_AFTER_SECONDS);
  if (error instanceof TooManyFailures) reply.header('retry-after', error.retryAfterSeconds);
  // What is left of a refused upload must still be taken, or the client sees a reset and not the answer.
  reply.request.raw.resume();
  reply
    .status(refusal.status)
    .type(refusal.type)
    .send(Buffer.from(JSON.stringify(refusal.body)));
}

/** Only a LedgerError's text is known to be free of secrets, so no other text reaches the client. */
function asLedgerError(error: unknown): LedgerError {
  if (error instanceof LedgerError) return error;
  // The store turns its own damage into a LedgerError, so this is the other database's.
  if (isCorruption(error))
    return new LedgerError('internal', 'read_models_damaged', "This server's read models are damaged.", {
      remedy: 'Nothing is lost. Repair them with: tfledger rebuild',
    });
  const status =
    error instanceof HttpException
      ? error.getStatus()
      : (error as { statusCode?: number } | null)?.statusCode;
  const remedy = 'See /api/v1/docs for the routes. TFLEDGER_URL names the server alone, without /ui or /api.';
  if (status === 404)
    return new LedgerError('not-found', 'unknown_route', 'There is no such route.', { remedy });
  if (status && status < 500)
    return new LedgerError('invalid', 'bad_request', 'The request is malformed.', { remedy });
  return new LedgerError('internal', 'internal_error', 'The server failed.', {
    remedy: "See the server's log.",
  });
}

/** The store's error names its host and database. */
function forStrangers(error: LedgerError): LedgerError {
  if (error.code !== 'store_unavailable') return error;
  return new LedgerError(error.kind, error.code, 'The store is unavailable.', {
    remedy: "Try again. The server's log has the cause.",
  });
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const problem = asLedgerError(error);
    const { method, routeOptions } = reply.request;
    if (problem.kind === 'internal')
      this.logger.failure('A request failed', error, { method, route: routeOptions.url });
    const cause = problem.kind === 'unavailable' ? messageOf(problem.cause ?? problem) : undefined;
    addToLog(reply.request, { code: problem.code, cause });
    const told = isAuthenticated(reply.request) ? problem : forStrangers(problem);
    if (reply.raw.headersSent) reply.raw.destroy();
    else sendProblem(reply, told, this.refusalOf(told, reply));
  }

  protected refusalOf(error: LedgerError, _reply: FastifyReply): Refusal {
    return asProblem(error);
  }
}
