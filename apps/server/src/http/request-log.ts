import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Metrics } from '../health/metrics.js';
import type { Logger, LogLevel } from '../logger.js';

const PROBES = new Set(['/healthz', '/readyz', '/metrics']);

/** What only later stages of a request know. */
interface RequestFacts {
  readonly actor?: string;
  readonly runId?: string;
  readonly state?: string;
  readonly code?: string;
  readonly cause?: string;
}

const facts = new WeakMap<FastifyRequest, RequestFacts>();

export function addToLog(request: FastifyRequest, more: RequestFacts): void {
  facts.set(request, { ...facts.get(request), ...more });
}

function levelOf(route: string, status: number): LogLevel {
  if (status >= 500 || status === 401 || status === 429) return 'warn';
  return PROBES.has(route) ? 'debug' : 'info';
}

/** Logs the route's pattern and never the URL, which may hold a searched value or a pasted token. */
export function observeRequest(reply: FastifyReply, logger: Logger, metrics: Metrics): void {
  const { request, raw } = reply;
  const { method, ip: address } = request;
  const route = request.routeOptions.url ?? 'unknown';
  const began = performance.now();
  raw.once('close', () => {
    const ms = performance.now() - began;
    // 499 is the usual mark of a client that left before its answer.
    const status = raw.headersSent ? raw.statusCode : 499;
    const known = facts.get(request);
    metrics.requests.observe({ method, route, status }, ms / 1000);
    const fields = { method, route, status, ms: Math.round(ms), address, ...known };
    logger.log(levelOf(route, status), 'Request', fields);
  });
}
