import type { Recorded } from '#core';
import type { RunEvent } from './domain/events.js';

/** The time that a run spent waiting for people. */
export interface Timing {
  readonly waitedMs: number;
  /** Set while an apply has a plan and no approval. */
  readonly inReviewSince?: string;
}

const between = (from: string, to: string): number => Math.max(0, Date.parse(to) - Date.parse(from));

/** `run` is as it was before the event. */
export function timingAfter(
  before: Timing,
  event: Recorded<RunEvent>,
  run: { readonly command: string; readonly lastSeenAt: string },
): Timing {
  const waited = (since = event.time): Timing => ({ waitedMs: before.waitedMs + between(since, event.time) });
  if (event.type === 'RunContinued') return waited(run.lastSeenAt);
  if (event.type === 'PlanRecorded' && (run.command === 'apply' || run.command === 'destroy'))
    return { ...before, inReviewSince: event.time };
  if (event.type === 'PlanApproved')
    return waited(event.data.how === 'prompt' ? before.inReviewSince : undefined);
  return before;
}

/** It ends when the run was last heard: neither a recovery nor an uploaded spool is a sign of life. */
export function durationMs(
  { waitedMs, inReviewSince }: Timing,
  startedAt: string,
  lastSeenAt: string,
): number {
  const unanswered = between(inReviewSince ?? lastSeenAt, lastSeenAt);
  return Math.max(0, between(startedAt, lastSeenAt) - waitedMs - unanswered);
}
