import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { LedgerError, parseJson, pause } from '#core';
import type { FetchResponse } from './fetch.js';

const RECONNECT_DELAY_MS = 1000;
const MAX_RECONNECTS_IN_A_ROW = 120;

export interface FollowOptions {
  /** Start after the event with this cursor; by default, at the beginning. */
  readonly cursor?: string;
  /** Ends the stream quietly. */
  readonly signal?: AbortSignal;
}

async function* messagesOf(response: FetchResponse): AsyncGenerator<EventSourceMessage> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  if (!reader) return;
  const messages: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => messages.push(message) });
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      parser.feed(chunk.value);
      yield* messages.splice(0);
    }
  } finally {
    await reader.cancel();
  }
}

/** Server-sent events. After a broken connection it goes on where it was, trying for two minutes. */
export async function* followEvents<Item>(
  connect: (cursor: string | undefined) => Promise<FetchResponse>,
  { cursor, signal }: FollowOptions,
): AsyncGenerator<Item> {
  for (let failures = 0; !signal?.aborted; failures++) {
    try {
      const response = await connect(cursor);
      failures = 0;
      for await (const { id, data } of messagesOf(response)) {
        cursor = id ?? cursor;
        yield parseJson(data) as Item;
      }
    } catch (error) {
      if (signal?.aborted) return;
      const final = error instanceof LedgerError && error.kind !== 'unavailable';
      if (final || failures >= MAX_RECONNECTS_IN_A_ROW) throw error;
    }
    await pause(RECONNECT_DELAY_MS, signal);
  }
}
