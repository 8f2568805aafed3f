import { sql } from 'kysely';
import { cursorNumber, mapPage, pageOf, type Paging, type QueryOptions } from '#bus';
import type { Page, WebhookDelivery } from '#contract';
import { categoryOf, type Recorded } from '#core';
import type { Reader } from '#redaction';
import { fromJson, partitionOfCategory, partitionsNamed, toJson, type Projection, type Tables } from '#store';
import { deliveryStream, type Delivery, type DeliveryEvent } from './domain/deliveries.js';
import type { Webhook } from './domain/webhooks.js';
import { db, SCHEMA } from './tables.js';

export const deliveriesProjection: Projection = {
  revision: 1,
  schema: SCHEMA,

  onEvent({ event: recorded, position, head: stored }, { tables }) {
    if (categoryOf(recorded.stream) !== 'delivery') return;
    const event = recorded as Recorded<DeliveryEvent>;
    const id = event.stream.slice(deliveryStream('').length);
    const head = toJson(stored as Delivery);
    if (event.type === 'DeliveryQueued')
      tables.run(db.replaceInto('deliveries').values({ position, id, webhook: event.data.webhook, head }));
    else tables.run(db.updateTable('deliveries').set({ head }).where('id', '=', id));
  },
};

/** For a reader of deliveries. */
export const OF_DELIVERIES: QueryOptions = {
  concerns: () => partitionsNamed(partitionOfCategory('delivery')),
};

const deliveries = db.selectFrom('deliveries');

export function isQueued(tables: Tables, id: string): boolean {
  return tables.get(deliveries.select('id').where('id', '=', id)) !== undefined;
}

export function dueDeliveries({ tables, now }: Reader, webhook: Webhook, limit: number): string[] {
  const dueAt = sql`head ->> '$.dueAt'`;
  return tables.column(
    deliveries
      .select('id')
      .where('webhook', '=', webhook.id)
      .where(dueAt, '<=', now.toISOString())
      .orderBy(dueAt)
      .limit(limit),
  );
}

/** Newest first. */
export function listDeliveries(tables: Tables, webhook: Webhook, paging: Paging): Page<WebhookDelivery> {
  const before = cursorNumber(paging) || Number.MAX_SAFE_INTEGER;
  const rows = tables.all(
    deliveries
      .selectAll()
      .where('webhook', '=', webhook.id)
      .where('position', '<', before)
      .orderBy('position', 'desc')
      .limit(paging.limit + 1),
  );
  return mapPage(
    pageOf(rows, paging, (row) => row.position),
    ({ id, head }) => ({ id, ...fromJson(head) }),
  );
}
