import type { WebhookMessage, WebhookTopic } from '#contract';
import type { JsonObject, PayloadRef, Recorded } from '#core';
import { isRunEvent, runStatus, type Notice, type RunHead } from '#domain';
import type { Ledger } from '#ledger';
import type { Sql } from '../engine/sql.js';
import { describeEvent } from '../log/describe.js';
import type { ReadModels } from '../read-models.js';
import { runSummary } from '../runs/list-runs.js';

const TOPICS: ReadonlyMap<string, WebhookTopic> = new Map([
  ['RunFailed', 'run.failed'],
  ['DriftDetected', 'drift.detected'],
  ['LockForced', 'lock.forced'],
  ['DoubtsRaised', 'doubt.raised'],
]);

/** One for each silence: a run that comes back and falls silent again is news again. */
function interruption(runId: string, { state, job, lastSeenAt }: RunHead, time: string): Notice {
  const key = `${runId}/${lastSeenAt}`;
  return { key, topic: 'run.interrupted', time, actor: job.actor, state, runId, details: { lastSeenAt } };
}

export async function noticeOfEvent(ledger: Ledger, event: Recorded): Promise<Notice | undefined> {
  const { stream, revision, type, time, actor, state, runId, data } = event;
  if (isRunEvent(event) && event.type === 'RunSealed') {
    // A run can be recovered before any server has noticed its silence.
    const { head } = await ledger.runs.load(event.runId);
    return head.ending ? undefined : interruption(event.runId, head, time);
  }
  if (isRunEvent(event) && event.type === 'RunFailed' && event.data.outcome === 'cancelled') {
    // A plan that nobody approved is no news; an apply that was stopped half way is.
    const { head } = await ledger.runs.load(event.runId);
    return head.base && interruption(event.runId, head, time);
  }
  const topic = TOPICS.get(type);
  if (!topic) return undefined;
  const { note } = data as { note?: PayloadRef };
  return {
    key: `${stream}/${revision}`,
    topic,
    time,
    actor,
    state,
    runId,
    note,
    details: describeEvent(event),
  };
}

/** Silence is no event, so it must be looked for. Until `listeningSince`, it may have been the server's fault. */
export function interruptions(sql: Sql, listeningSince: Date, now: Date): Notice[] {
  const open = 'SELECT id, head FROM runs WHERE ended_at IS NULL AND head IS NOT NULL';
  return sql.all<{ id: string; head: string }>(open).flatMap((row) => {
    const head = JSON.parse(row.head) as RunHead;
    const { leaseMs } = head.job;
    if (runStatus(head, now) !== 'interrupted' || now.getTime() - listeningSince.getTime() <= leaseMs)
      return [];
    return [interruption(row.id, head, new Date(Date.parse(head.lastSeenAt) + leaseMs).toISOString())];
  });
}

/** Holds only what a reader of the state could see. */
export async function messageOfNotice(models: ReadModels, notice: Notice): Promise<WebhookMessage> {
  const { topic, time, actor, state, runId } = notice;
  const sql = await models.current();
  const run = runId === undefined ? undefined : runSummary(sql, runId, models.ledger.clock());
  const note = state === undefined ? undefined : await models.note(state, notice.note);
  return {
    type: topic,
    timestamp: time,
    data: { actor, state, details: notice.details as JsonObject, note, run },
  };
}
