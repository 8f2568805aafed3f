import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { firstValueFrom, fromEvent, merge, timer } from 'rxjs';
import type { Paging } from '#bus';
import type { Page } from '#contract';
import { LedgerError, requireWithinRun, stringifyJson } from '#core';
import { authenticate } from '#features/access';
import { ReadModels } from '#store';
import { Runtime } from '../services.js';
import { tokenOf } from './access.guard.js';

const PAGE_SIZE = 200;
const KEEP_ALIVE_MS = 15_000;
const MAX_STREAMS = 1000;

/** A reader that takes nothing for this long is dropped. It can resume from its cursor. */
const MAX_STALL_MS = 60_000;

/** A page of the items after a cursor, oldest first. */
export type ReadPage<Item> = (paging: Paging) => Promise<Page<Item>>;

/** Turns any paged list into server-sent events. A slow reader holds one page, never a growing queue. */
@Injectable()
export class EventStreams {
  open = 0;

  constructor(
    private readonly models: ReadModels,
    private readonly runtime: Runtime,
  ) {}

  async send<Item extends { readonly cursor: string }>(
    reply: FastifyReply,
    after: string | undefined,
    read: ReadPage<Item>,
  ): Promise<void> {
    if (this.open >= MAX_STREAMS) {
      throw new LedgerError('unavailable', 'too_many_streams', 'Too many event streams are open.', {
        remedy: 'Try again later, or page through the list.',
      });
    }
    this.open++;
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
        if (!raw.write(frames.join('') || ':\n\n')) await this.drained(reply, ended);
        cursor = page.nextCursor ?? page.items.at(-1)?.cursor ?? cursor;
        if (page.nextCursor === null) await this.progressBeyond(seen, ended);
        // A token that was revoked, or whose run is over, must not keep its stream.
        requireWithinRun(await authenticate(this.runtime.authenticators, tokenOf(request)), {
          isDeposit: false,
        });
      }
    } catch (error) {
      if (!ended.aborted) throw error;
    } finally {
      this.open--;
    }
    raw.destroy();
  }

  private async drained({ raw }: FastifyReply, ended: AbortSignal): Promise<void> {
    const stall = setTimeout(() => raw.destroy(), MAX_STALL_MS);
    await once(raw, 'drain', { signal: ended }).finally(() => clearTimeout(stall));
  }

  private begin(reply: FastifyReply): void {
    reply.hijack();
    reply.raw.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
  }

  /** Aborts when the connection closes, or the server begins to stop. */
  endOf({ raw }: FastifyReply): AbortSignal {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    if (raw.destroyed || this.runtime.stopping.signal.aborted) end();
    raw.once('close', end);
    this.runtime.stopping.signal.addEventListener('abort', end, { signal: ended.signal });
    return ended.signal;
  }

  private async progressBeyond(seen: number, ended: AbortSignal): Promise<void> {
    if (ended.aborted) return;
    await firstValueFrom(
      merge(this.models.progressBeyond(seen), timer(KEEP_ALIVE_MS), fromEvent(ended, 'abort')),
    );
  }
}
