import { wantsNotice } from '#domain';
import { listWebhooks, queueDelivery, type Ledger, type Reactor } from '#ledger';
import { noticeOfEvent } from '#projections';

/** Only queues, so that no receiver can hold up the log. */
export function webhooksReactor(ledger: Ledger): Reactor {
  return {
    name: 'webhooks',
    async react(event) {
      const notice = await noticeOfEvent(ledger, event);
      if (!notice) return;
      for (const webhook of await listWebhooks(ledger)) {
        if (wantsNotice(webhook, notice)) await queueDelivery(ledger, webhook, notice);
      }
    },
  };
}
