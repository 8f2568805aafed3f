import type { WebhookDelivery } from '#contract';
import type { Committed, Ledger } from '#store';
import {
  decideAttempt,
  decideOutcome,
  deliveryAggregate,
  deliveryId,
  deliveryStream,
  type DeliveryEvent,
  type DeliveryHead,
  type DeliveryQueued,
  type Notice,
} from './domain/deliveries.js';
import type { Webhook } from './domain/webhooks.js';

/** The colon keeps it apart from every token's name. */
const ORIGIN = { actor: 'tfledger:webhooks' };

/** Sends a notice, and returns what went wrong, if anything did. */
export type Send = (notice: Notice) => Promise<string | undefined>;

function commit(
  { journal }: Ledger,
  id: string,
  decide: (head: DeliveryHead) => DeliveryEvent[],
): Promise<Committed<DeliveryHead, DeliveryEvent>> {
  return journal.commit(deliveryStream(id), deliveryAggregate, ORIGIN, decide);
}

/** Queueing a notice again changes nothing. */
export async function queueDelivery(
  ledger: Ledger,
  webhook: Webhook,
  notice: Notice,
): Promise<WebhookDelivery> {
  const id = deliveryId(webhook.id, notice.key);
  const { head } = await commit(ledger, id, (queued) =>
    queued ? [] : [{ type: 'DeliveryQueued', data: { webhook: webhook.id, notice } }],
  );
  if (!head) throw new Error('A queued delivery has no head');
  return { id, ...head };
}

async function noticeOf({ journal }: Ledger, id: string): Promise<Notice> {
  for await (const queued of journal.read<DeliveryQueued>(deliveryStream(id))) return queued.data.notice;
  throw new Error('The delivery was never queued');
}

/** Makes one attempt, unless none is due or another server has claimed it. */
export async function attemptDelivery(ledger: Ledger, id: string, send: Send): Promise<void> {
  const claim = await commit(ledger, id, (head) => decideAttempt(head, ledger.clock()));
  if (!claim.head || claim.events.length === 0) return;
  const outcome = { attempt: claim.head.attempts, problem: await send(await noticeOf(ledger, id)) };
  await commit(ledger, id, (head) => decideOutcome(head, outcome, ledger.clock()));
}
