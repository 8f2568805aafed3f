import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { firstValueFrom, fromEvent, merge, timer } from 'rxjs';
import type { Page } from '#api';
import { stringifyJson } from '#core';
import { authenticate } from '#ledger';
import { ReadModels, type Paging } from '#projections';
import { Runtime } from '../services.js';
import { tokenOf } from './access.guard.js';

const PAGE_SIZE = 200;
const KEEP_ALIVE_MS = 15_000;

/** A page of the items after a cursor, oldest first. */
export type ReadPage<Item> = (paging: Paging) => Promise<Page<Item>>;

/** Turns any paged list into server-sent events. A slow reader holds one page, never a growing queue. */
@Injectable()
export class EventStreams {
  constructor(
    private readonly models: ReadModels,
    private readonly runtime: Runtime,
  ) {}

  async send<Item extends { readonly cursor: string }>(
    reply: FastifyReply,
    after: string | undefined,
    read: ReadPage<Item>,
  ): Promise<void> {
    const { raw, request } = reply;
    const ended = this.endOf(reply);
    let cursor = request.headers['last-event-id']?.toString() ?? after;
    try {
      while (!ended.aborted) {
        const seen = this.models.progress;
        const page = await read({ cursor, limit: PAGE_SIZE });
        // Begun after the first read, so that a bad query is still an ordinary error.
        if (!raw.headersSent) this.begin(reply);
        const frames = page.items.map((item) => `id: ${item.cursor}\ndata: ${stringifyJson(item)}\n\n`);
        if (!raw.write(frames.join('') || ':\n\n')) await once(raw, 'drain', { signal: ended });
        cursor = page.nextCursor ?? page.items.at(-1)?.cursor ?? cursor;
        if (page.nextCursor === null) await this.progressBeyond(seen, ended);
        // A revoked token must not keep its stream.
        await authenticate(this.runtime.authenticators, tokenOf(request));
      }
    } catch (error) {
      if (!ended.aborted) throw error;
    }
    raw.destroy();
  }

  private begin(reply: FastifyReply): void {
    reply.hijack();
    reply.raw.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
  }

  private endOf({ raw }: FastifyReply): AbortSignal {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    raw.once('close', end);
    this.runtime.stopSignal.addEventListener('abort', end, { signal: ended.signal });
    return ended.signal;
  }

  private async progressBeyond(seen: bigint, ended: AbortSignal): Promise<void> {
    if (ended.aborted) return;
    await firstValueFrom(
      merge(this.models.progressBeyond(seen), timer(KEEP_ALIVE_MS), fromEvent(ended, 'abort')),
    );
  }
}
