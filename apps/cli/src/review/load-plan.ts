import type { LedgerClient } from '#client';
import { runPage, type Review, type RunDetail } from '#contract';
import { onOlderServer } from '#core';
import type { Connection } from '../connection.js';
import type { PlanForReview } from './markdown.js';

/** Undefined from an older server, and for a plain engine command. */
export async function reviewOf(
  { review }: LedgerClient,
  { id, recorded }: RunDetail,
): Promise<Review | undefined> {
  return recorded ? review.get(id).catch(onOlderServer(undefined)) : undefined;
}

export async function loadPlanForReview(
  { client, url, temporary }: Connection,
  id: string,
): Promise<PlanForReview> {
  const run = await client.runs.get(id);
  const [changes, outputs, checks, review, drift] = await Promise.all([
    client.runs.changes(run.id).all(),
    client.runs.outputs(run.id).all(),
    client.checks.ofRun(run.id).all(),
    reviewOf(client, run),
    run.plan ? client.drift.list(run.state, { run: run.id }).all() : [],
  ]);
  const link = temporary ? undefined : runPage(url, run);
  return { run, changes, outputs, checks, review, drift, link };
}
