import type { RunCall } from '#client';
import type { Row } from './rows.js';

export type SpanKind =
  'succeeded' | 'failed' | 'backoff' | 'wait' | 'running' | 'in-doubt' | 'not-sent' | 'ended';

/** In milliseconds since 1970. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
}

export interface Span extends Stretch {
  readonly kind: SpanKind;
}

/** A call that has no answer reaches to `horizon`. */
export function stretchOf(
  { startedAt, durationMs }: Pick<Row, 'startedAt' | 'durationMs'>,
  horizon: number,
): Stretch {
  const start = Date.parse(startedAt);
  return { start, end: durationMs === undefined ? Math.max(start, horizon) : start + durationMs };
}

/** The tries of a call, the pauses between them, and the wait after the last. */
export function spansOf(call: RunCall, horizon: number): Span[] {
  const { start, end } = stretchOf(call, horizon);
  const spans: Span[] = [];
  const extend = (kind: SpanKind, until: number): void => {
    const from = spans.at(-1)?.end ?? start;
    spans.push({ kind, start: from, end: Math.max(from, Math.min(until, end)) });
  };
  // The others are polls during its wait.
  const tries = call.attempts.filter(({ operation }) => operation === call.operation);
  for (const { endedAt, delayMs } of tries) {
    extend('failed', Date.parse(endedAt));
    if (delayMs === undefined) return spans;
    extend('backoff', Date.parse(endedAt) + delayMs);
  }
  if (call.wait) extend('succeeded', Date.parse(call.wait.startedAt));
  extend(call.wait || call.status === 'waiting' ? 'wait' : call.status, end);
  return spans;
}

export function spansOfRow(row: Row, horizon: number): Span[] {
  const { call, task, provisioner } = row;
  if (call) {
    return spansOf(call, horizon).map((span) =>
      provisioner === 'failed' && span.kind === 'succeeded' ? { ...span, kind: 'failed' } : span,
    );
  }
  // An evaluation is known only by the moment of its report.
  return task ? [{ kind: task.status, ...stretchOf(row, task.kind === 'evaluation' ? 0 : horizon) }] : [];
}
