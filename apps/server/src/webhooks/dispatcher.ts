import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { fromEvent, interval, takeUntil } from 'rxjs';
import { Pipeline } from '#bus';
import { EVERY_STATE, LedgerError, type Principal } from '#core';
import {
  attemptDelivery,
  deliveryId,
  dueDeliveries,
  endpointOf,
  interruptions,
  isQueued,
  listWebhooks,
  messageOfNotice,
  OF_DELIVERIES,
  queueDelivery,
  wantsNotice,
  type Webhook,
} from '#features/webhooks';
import type { Reader } from '#redaction';
import { Ledger } from '#store';
import { Metrics } from '../health/metrics.js';
import { Logger } from '../logger.js';
import { Runtime } from '../services.js';
import { postMessage } from './post-message.js';

const POLL_MS = 1000;
const MAX_SENDS_PER_WEBHOOK = 10;

/** A message holds only what a reader may see. */
const SENDER: Principal = { actor: 'tfledger:webhooks', role: 'reader', scope: EVERY_STATE };

/** Sends the deliveries that are due. Every server runs one; their claims in the log keep them apart. */
@Injectable()
export class WebhookDispatcher implements OnApplicationBootstrap, OnApplicationShutdown {
  /** By webhook, so that a dead receiver delays no other. */
  private readonly tasks = new Map<string, Promise<void>>();
  private readonly countAttempt: (outcome: string) => void;
  private listeningSince: Date;

  constructor(
    private readonly ledger: Ledger,
    private readonly pipeline: Pipeline,
    private readonly runtime: Runtime,
    private readonly logger: Logger,
    metrics: Metrics,
  ) {
    this.listeningSince = ledger.clock();
    this.countAttempt = metrics.counter('tfledger_webhook_attempts_total', 'Attempts to deliver.', 'outcome');
  }

  onApplicationBootstrap(): void {
    if (this.runtime.embedded) return;
    interval(POLL_MS)
      .pipe(takeUntil(fromEvent(this.runtime.stopping.signal, 'abort')))
      .subscribe(() => this.unlessBusy('poll', () => this.poll()));
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.tasks.values());
  }

  private unlessBusy(name: string, work: () => Promise<void>): void {
    if (this.tasks.has(name) || this.runtime.stopping.signal.aborted) return;
    const task = work().catch((error: unknown) => this.report(error));
    this.tasks.set(
      name,
      task.finally(() => this.tasks.delete(name)),
    );
  }

  private report(error: unknown): void {
    if (error instanceof LedgerError && error.kind === 'unavailable')
      this.listeningSince = this.ledger.clock();
    else this.logger.failure('Dispatching webhooks failed', error);
  }

  private async poll(): Promise<void> {
    const webhooks = await listWebhooks(this.ledger);
    if (webhooks.length === 0) return;
    await this.pipeline.read(SENDER, { ...OF_DELIVERIES, opensOthers: true }, (reader) =>
      this.dispatch(reader, webhooks),
    );
  }

  private async dispatch(reader: Reader, webhooks: readonly Webhook[]): Promise<void> {
    const notices = interruptions(reader, this.listeningSince);
    for (const webhook of webhooks) {
      for (const notice of notices) {
        if (wantsNotice(webhook, notice) && !isQueued(reader.tables, deliveryId(webhook.id, notice.key)))
          await queueDelivery(this.ledger, webhook, notice);
      }
      this.unlessBusy(webhook.id, async () => {
        const due = dueDeliveries(reader, webhook, MAX_SENDS_PER_WEBHOOK);
        await Promise.all(
          due.map((id) => this.attempt(webhook, id).catch((error: unknown) => this.report(error))),
        );
      });
    }
  }

  private attempt(webhook: Webhook, id: string): Promise<void> {
    return attemptDelivery(this.ledger, id, async (notice) => {
      const about = { ...OF_DELIVERIES, state: notice.state, evenSetAside: true } as const;
      const message = await this.pipeline.read(SENDER, about, (reader) => messageOfNotice(reader, notice));
      const problem = await postMessage(
        await endpointOf(this.ledger, webhook),
        id,
        message,
        this.ledger.clock(),
      );
      this.countAttempt(problem === undefined ? 'delivered' : 'failed');
      if (problem) this.logger.warn('A webhook was not delivered', { webhook: webhook.name, id, problem });
      return problem;
    });
  }
}
