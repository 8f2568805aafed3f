import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { UnreadTables } from '#contract';
import { LedgerError } from '#core';
import type { RowBatch } from '#sql';

const BUFFER_BYTES = 1024 * 1024;
const MAX_STALL_SECONDS = 30;

/** How long a reader that stalled has to come back for the error. */
const LINGER_MS = 10 * 60_000;

function stalled(): LedgerError {
  const message = `No rows were taken for ${MAX_STALL_SECONDS} s, which is the limit, as other queries may be waiting.`;
  return new LedgerError('too-large', 'query_stalled', message, {
    remedy: 'Save the result to a file, and read that.',
  });
}

/** Only a LedgerError's text is known to be free of secrets. */
function errorLine(error: unknown): string {
  const known =
    error instanceof LedgerError
      ? error
      : new LedgerError('internal', 'internal_error', 'The server failed.');
  const { kind, code, message: detail, remedy } = known;
  return `],"error":${JSON.stringify({ kind, code, detail, remedy })}\n`;
}

async function write(out: PassThrough, text: string, closed: AbortSignal): Promise<void> {
  if (out.write(text)) return;
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(), MAX_STALL_SECONDS * 1000);
  try {
    await once(out, 'drain', { signal: AbortSignal.any([closed, stall.signal]) });
  } catch {
    throw stalled();
  } finally {
    clearTimeout(timer);
  }
}

async function pump(
  out: PassThrough,
  first: RowBatch,
  rest: AsyncGenerator<RowBatch, unknown>,
  unread: () => UnreadTables | undefined,
): Promise<void> {
  const closed = new AbortController();
  out.once('close', () => closed.abort());
  const linesOf = ({ rows }: RowBatch, comma: string): string =>
    rows.length > 0 ? `${comma}${rows.join('\n,')}\n` : '';
  try {
    out.write(`{"columns":${JSON.stringify(first.columns)},"rows":[\n${linesOf(first, '')}`);
    for await (const batch of rest) await write(out, linesOf(batch, ','), closed.signal);
    const named = unread();
    out.end(named ? `],"unread":${JSON.stringify(named)}}\n` : ']}\n');
  } catch (error) {
    if (out.destroyed) return;
    out.end(errorLine(error));
    setTimeout(() => out.destroy(), LINGER_MS).unref();
  }
}

/** A QueryResult as it is made. A failure before the first batch is an ordinary error. */
export async function resultStream(
  batches: AsyncGenerator<RowBatch, unknown>,
  unread: () => UnreadTables | undefined,
): Promise<{ stream: PassThrough; done: Promise<void> }> {
  const first = (await batches.next()).value as RowBatch;
  const stream = new PassThrough({ highWaterMark: BUFFER_BYTES });
  return { stream, done: pump(stream, first, batches, unread) };
}
