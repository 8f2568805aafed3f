import type { FollowOptions, LedgerClient, LogEvent } from '#client';

const POLL_MS = 2000;
const RECONNECT_DELAY_MS = 5000;

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** The events that a stream would give, without holding a connection. */
async function* poll(client: LedgerClient, { cursor, signal }: FollowOptions): AsyncGenerator<LogEvent> {
  while (!signal?.aborted) {
    const { items, nextCursor } = await client.audit.log().page({ cursor });
    yield* items;
    cursor = nextCursor ?? items.at(-1)?.cursor ?? cursor;
    if (nextCursor === null) await pause(POLL_MS);
  }
}

/** Calls back with each state that changes, or with no state when any may have changed. */
export async function watchLog(
  client: LedgerClient,
  onChange: (state?: string) => void,
  { streams, signal }: { streams: boolean; signal: AbortSignal },
): Promise<void> {
  while (!signal.aborted) {
    try {
      const [newest] = (await client.audit.log({ newestFirst: true }).page({ limit: 1 })).items;
      // What was loaded before this may be older than the cursor.
      onChange();
      const from = { cursor: newest?.cursor, signal };
      for await (const event of streams ? client.audit.follow({}, from) : poll(client, from))
        onChange(event.state);
    } catch {
      // Refetching the queries shows the error, or signs out a revoked token.
      onChange();
      await pause(RECONNECT_DELAY_MS);
    }
  }
}
