import type { WebhookMessage, WebhookTopic } from '#contract';
import type { JsonObject, PayloadRef, Recorded } from '#core';
import { isViolationEvent } from '#features/checks';
import { isRunEvent, openRuns, runsOf, runStatus, runSummary, type RunHead } from '#features/runs';
import { isStateEvent } from '#features/states';
import type { Reader } from '#redaction';
import type { Ledger } from '#store';
import type { Notice } from './domain/deliveries.js';

const TOPIC_OF_EVENT: ReadonlyMap<string, WebhookTopic> = new Map([
  ['RunFailed', 'run.failed'],
  ['DriftDetected', 'drift.detected'],
  ['LockForced', 'lock.forced'],
  ['DoubtsRaised', 'doubt.raised'],
  ['ViolationsStarted', 'violation.started'],
  ['ViolationsEnded', 'violation.ended'],
  ['ProtectionSet', 'protection.changed'],
  ['ProtectionRemoved', 'protection.changed'],
  ['ProtectionOverridden', 'protection.overridden'],
  ['UnapprovedWriteFound', 'write.unapproved'],
  ['WriteRejected', 'write.unapproved'],
]);

export function mayBeNews(type: string): boolean {
  return TOPIC_OF_EVENT.has(type) || type === 'RunSealed';
}

/** One for each silence: a run that comes back and falls silent again is news again. */
function interruption(runId: string, { state, job, lastSeenAt }: RunHead, time: string): Notice {
  const key = `${runId}/${lastSeenAt}`;
  return { key, topic: 'run.interrupted', time, actor: job.actor, state, runId, details: { lastSeenAt } };
}

export async function noticeOfEvent(ledger: Ledger, event: Recorded): Promise<Notice | undefined> {
  const { stream, revision, type, time, actor, state, runId, data } = event;
  if (isRunEvent(event) && event.type === 'RunSealed') {
    // A run can be recovered before any server has noticed its silence.
    const { head } = await runsOf(ledger).load(event.runId);
    return head.ending ? undefined : interruption(event.runId, head, time);
  }
  if (isRunEvent(event) && event.type === 'RunFailed' && event.data.outcome === 'cancelled') {
    // A plan that nobody approved is no news; an apply that was stopped half way is.
    const { head } = await runsOf(ledger).load(event.runId);
    return head.base && interruption(event.runId, head, time);
  }
  if (isStateEvent(event) && event.type === 'WriteRejected' && event.data.reason !== 'unapproved')
    return undefined;
  const topic = TOPIC_OF_EVENT.get(type);
  // What a new check finds in old versions is no news.
  if (!topic || (isViolationEvent(event) && 'isNews' in event.data && !event.data.isNews)) return undefined;
  const { note } = data as { note?: PayloadRef };
  return {
    key: `${stream}/${revision}`,
    topic,
    time,
    actor,
    state,
    runId,
    note,
    details: ledger.formats.describe(event),
  };
}

/** Silence is no event, so it must be looked for. Until `listeningSince`, it may have been the server's fault. */
export function interruptions({ tables, now, unread }: Reader, listeningSince: Date): Notice[] {
  return openRuns(tables).flatMap(({ id, head }) => {
    // Its last signs of life may not be projected.
    if (unread.has(head.state)) return [];
    const { leaseMs } = head.job;
    if (runStatus(head, now) !== 'interrupted' || now.getTime() - listeningSince.getTime() <= leaseMs)
      return [];
    return [interruption(id, head, new Date(Date.parse(head.lastSeenAt) + leaseMs).toISOString())];
  });
}

export async function messageOfNotice(reader: Reader, notice: Notice): Promise<WebhookMessage> {
  const { topic, time, actor, state, runId } = notice;
  const run = runId === undefined || reader.unread.has(state ?? '') ? undefined : runSummary(reader, runId);
  const note = state === undefined ? undefined : await reader.on(state).note(notice.note);
  return {
    type: topic,
    timestamp: time,
    data: { actor, state, details: notice.details as JsonObject, note, run },
  };
}
