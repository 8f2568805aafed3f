import { Controller, Get, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { operation, returns, type Health } from '#contract';
import { hasCode } from '#core';
import { ACCESS_STREAM } from '#features/access';
import { sqlOf } from '#features/query';
import { Ledger, ReadModels, type ProjectionLag } from '#store';
import { Access } from '../http/access.guard.js';
import { EventStreams } from '../http/event-streams.js';
import { UploadBudget } from '../http/upload-budget.js';
import { Runtime } from '../services.js';
import { Metrics } from './metrics.js';

/** Beside the API, where probes and scrapers expect them. */
export const HEALTH_ROUTES = {
  health: operation('GET /healthz', {
    summary: 'Whether the server is alive',
    needs: 'nothing',
    result: returns.json<Health>('Health'),
  }),
  readiness: operation('GET /readyz', {
    summary: 'Whether the server can read and write its store',
    needs: 'nothing',
    result: returns.json<Health>('Health'),
  }),
  scrape: operation('GET /metrics', {
    summary: 'Metrics for Prometheus',
    needs: 'query',
    wholeStore: true,
    result: returns.file('text/plain'),
  }),
};

function ignoreOutage(error: unknown): undefined {
  if (!hasCode(error, 'store_unavailable')) throw error;
}

@Controller()
export class HealthController {
  /** As of the last scrape; undefined while the store is down. */
  private lag: ProjectionLag | undefined;
  private takesWrites = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
    private readonly metrics: Metrics,
    uploads: UploadBudget,
    streams: EventStreams,
  ) {
    metrics.gauge('tfledger_store_up', 'Whether the store answers and takes writes.', () =>
      Number(this.takesWrites),
    );
    metrics.gauge(
      'tfledger_projection_lag_events',
      'Events not yet projected.',
      () => this.lag?.events ?? NaN,
    );
    metrics.gauge('tfledger_projection_lag_seconds', 'Age of the oldest.', () => this.lag?.seconds ?? NaN);
    metrics.gauge(
      'tfledger_states_set_aside',
      'States that could not be projected.',
      () => models.setAside().size,
    );
    metrics.gauge('tfledger_upload_bytes', 'Bytes reserved for uploads.', () => uploads.reservedBytes);
    metrics.gauge('tfledger_uploads_waiting', 'Uploads waiting for memory.', () => uploads.waiting);
    metrics.total(
      'tfledger_query_reads_total',
      'Times that a state was read for a table of SQL.',
      () => sqlOf(ledger).cache.reads,
    );
    metrics.gauge('tfledger_event_streams', 'Open event streams.', () => streams.open);
  }

  @Get('healthz')
  @Access(HEALTH_ROUTES.health)
  health(): Health {
    return { status: 'ok', instance: this.runtime.instance };
  }

  /** Read models that are behind do not count: the backend works without them, and queries wait. */
  @Get('readyz')
  @Access(HEALTH_ROUTES.readiness)
  async readiness(): Promise<Health> {
    await this.ledger.store.readStream(ACCESS_STREAM, { direction: 'backwards', limit: 1 });
    await this.ledger.writeHealth.require();
    return this.health();
  }

  @Get('metrics')
  @Access(HEALTH_ROUTES.scrape)
  async scrape(@Res() reply: FastifyReply): Promise<void> {
    this.lag = await this.models.lag().catch(ignoreOutage);
    this.takesWrites = this.lag !== undefined && (await this.readiness().catch(ignoreOutage)) !== undefined;
    const { registry } = this.metrics;
    reply.type(registry.contentType).send(Buffer.from(await registry.metrics()));
  }
}
