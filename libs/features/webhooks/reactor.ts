import type { Ledger, Reactor } from '#store';
import { queueDelivery } from './deliveries.js';
import { wantsNotice } from './domain/webhooks.js';
import { mayBeNews, noticeOfEvent } from './notices.js';
import { listWebhooks } from './webhooks.js';

/** Only queues, so that no receiver can hold up the log. */
export function webhooksReactor(ledger: Ledger): Reactor {
  return {
    name: 'webhooks',
    wants: mayBeNews,
    async react(event) {
      const notice = await noticeOfEvent(ledger, event);
      if (!notice) return;
      for (const webhook of await listWebhooks(ledger)) {
        if (wantsNotice(webhook, notice)) await queueDelivery(ledger, webhook, notice);
      }
    },
  };
}
