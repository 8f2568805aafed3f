import { Controller, Get, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import type { Health } from '#contract';
import { hasCode } from '#core';
import { ACCESS_STREAM } from '#domain';
import { Ledger } from '#ledger';
import { ReadModels, type ProjectionLag } from '#projections';
import { NeedsWholeStore, Public } from '../http/access.guard.js';
import { EventStreams } from '../http/event-streams.js';
import { Returns, ReturnsFile } from '../http/openapi.js';
import { UploadBudget } from '../http/upload-budget.js';
import { Runtime } from '../services.js';
import { Metrics } from './metrics.js';

@Controller()
@ApiTags('health')
export class HealthController {
  /** As of the last scrape; undefined while the store is down. */
  private lag: ProjectionLag | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly ledger: Ledger,
    private readonly models: ReadModels,
    private readonly metrics: Metrics,
    uploads: UploadBudget,
    streams: EventStreams,
  ) {
    metrics.gauge('tfledger_store_up', 'Whether the store answers.', () => (this.lag ? 1 : 0));
    metrics.gauge(
      'tfledger_projection_lag_events',
      'Events not yet projected.',
      () => this.lag?.events ?? NaN,
    );
    metrics.gauge('tfledger_projection_lag_seconds', 'Age of the oldest.', () => this.lag?.seconds ?? NaN);
    metrics.gauge('tfledger_upload_bytes', 'Bytes reserved for uploads.', () => uploads.reservedBytes);
    metrics.gauge('tfledger_uploads_waiting', 'Uploads waiting for memory.', () => uploads.waiting);
    metrics.gauge('tfledger_event_streams', 'Open event streams.', () => streams.open);
  }

  @Get('healthz')
  @Public()
  @Returns('Health', 'Whether the server is alive')
  health(): Health {
    return { status: 'ok', instance: this.runtime.instance };
  }

  /** Read models that are behind do not count: the backend works without them, and queries wait. */
  @Get('readyz')
  @Public()
  @Returns('Health', 'Whether the server can reach its store')
  async readiness(): Promise<Health> {
    await this.ledger.journal.recent(ACCESS_STREAM, 1);
    return this.health();
  }

  @Get('metrics')
  @NeedsWholeStore('query')
  @ReturnsFile('Metrics for Prometheus', 'text/plain')
  async scrape(@Res() reply: FastifyReply): Promise<void> {
    this.lag = await this.models.lag().catch((error: unknown) => {
      if (hasCode(error, 'store_unavailable')) return undefined;
      throw error;
    });
    const { registry } = this.metrics;
    reply.type(registry.contentType).send(Buffer.from(await registry.metrics()));
  }
}
