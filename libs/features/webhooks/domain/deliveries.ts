import { createHash } from 'node:crypto';
import type { Aggregate, DomainEvent, EventContext, PayloadRef } from '#core';

export const DELIVERY_TIMEOUT_MS = 10_000;

/** After this, another server may take over an attempt whose outcome was never recorded. */
const CLAIM_MS = 3 * DELIVERY_TIMEOUT_MS;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 3_600_000;

/** With the waits above, a little more than a day. */
const MAX_ATTEMPTS = 36;

export const TOPICS = [
  'run.failed',
  'run.interrupted',
  'drift.detected',
  'lock.forced',
  'doubt.raised',
  'violation.started',
  'violation.ended',
  'protection.changed',
  'protection.overridden',
  'write.unapproved',
] as const;

export type Topic = (typeof TOPICS)[number];

/** Something that webhooks may want to hear of. */
export interface Notice extends EventContext {
  /** The same whichever server notices, and however often. */
  readonly key: string;
  readonly topic: Topic | 'test';
  readonly details: object;
  readonly note?: PayloadRef;
}

export type DeliveryQueued = DomainEvent<
  'DeliveryQueued',
  { readonly webhook: string; readonly notice: Notice }
>;

export type DeliveryEvent =
  | DeliveryQueued
  | DomainEvent<'DeliveryAttempted', { readonly dueAt: string }>
  | DomainEvent<'DeliveryFailed', { readonly problem: string; readonly dueAt: string }>
  | DomainEvent<'DeliveryAbandoned', { readonly problem: string }>
  | DomainEvent<'DeliverySucceeded', Record<string, never>>;

export interface Delivery {
  readonly topic: Notice['topic'];
  readonly status: 'pending' | 'delivered' | 'abandoned';
  readonly queuedAt: string;
  readonly attempts: number;
  readonly dueAt?: string;
  readonly problem?: string;
}

/** Null until it is queued. */
export type DeliveryHead = Delivery | null;

/** One stream for each webhook and notice, so that the expected revision lets only one server act. */
export function deliveryId(webhook: string, noticeKey: string): string {
  return createHash('sha256').update(`${webhook}/${noticeKey}`).digest('hex').slice(0, 32);
}

export function deliveryStream(id: string): string {
  return `delivery-${id}`;
}

function evolve(head: DeliveryHead, event: DeliveryEvent, { time }: EventContext): DeliveryHead {
  if (event.type === 'DeliveryQueued')
    return { topic: event.data.notice.topic, status: 'pending', queuedAt: time, attempts: 0, dueAt: time };
  if (!head) return head;
  switch (event.type) {
    case 'DeliveryAttempted':
      return { ...head, ...event.data, attempts: head.attempts + 1 };
    case 'DeliveryFailed':
      return { ...head, ...event.data };
    case 'DeliveryAbandoned':
      return { ...head, ...event.data, status: 'abandoned', dueAt: undefined };
    case 'DeliverySucceeded':
      return { ...head, status: 'delivered', dueAt: undefined, problem: undefined };
  }
}

export const deliveryAggregate: Aggregate<DeliveryHead, DeliveryEvent> = {
  initial: null,
  evolve,
  loading: 'tail',
};

function after(now: Date, ms: number): string {
  return new Date(now.getTime() + ms).toISOString();
}

export function decideAttempt(head: DeliveryHead, now: Date): DeliveryEvent[] {
  if (head?.dueAt === undefined || new Date(head.dueAt) > now) return [];
  return [{ type: 'DeliveryAttempted', data: { dueAt: after(now, CLAIM_MS) } }];
}

export function decideOutcome(
  head: DeliveryHead,
  { attempt, problem }: { readonly attempt: number; readonly problem?: string },
  now: Date,
): DeliveryEvent[] {
  if (head?.status !== 'pending') return [];
  if (problem === undefined) return [{ type: 'DeliverySucceeded', data: {} }];
  if (attempt !== head.attempts) return [];
  if (attempt >= MAX_ATTEMPTS) return [{ type: 'DeliveryAbandoned', data: { problem } }];
  const dueAt = after(now, Math.min(FIRST_RETRY_MS * 2 ** (attempt - 1), MAX_RETRY_MS));
  return [{ type: 'DeliveryFailed', data: { problem, dueAt } }];
}
