import type { Page, WebhookDelivery } from '#contract';
import { categoryOf, type Recorded } from '#core';
import { deliveryStream, type DeliveryEvent, type Webhook } from '#domain';
import type { Projection } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { cursorNumber, mapPage, pageOf, type Paging } from '../paging.js';

export const deliveriesProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE deliveries (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, webhook TEXT NOT NULL, head TEXT);
    CREATE INDEX deliveries_by_webhook ON deliveries (webhook);
    CREATE INDEX deliveries_by_due ON deliveries (webhook, head ->> '$.dueAt');
  `,

  onEvent({ event: recorded, position, head }, { sql }) {
    if (categoryOf(recorded.stream) !== 'delivery') return;
    const event = recorded as Recorded<DeliveryEvent>;
    const id = event.stream.slice(deliveryStream('').length);
    if (event.type === 'DeliveryQueued')
      sql.run(
        'INSERT INTO deliveries (position, id, webhook) VALUES (?, ?, ?)',
        position,
        id,
        event.data.webhook,
      );
    sql.run('UPDATE deliveries SET head = ? WHERE id = ?', JSON.stringify(head), id);
  },
};

export function isQueued(sql: Sql, id: string): boolean {
  return sql.get('SELECT 1 FROM deliveries WHERE id = ?', id) !== undefined;
}

export function dueDeliveries(sql: Sql, webhook: Webhook, now: Date, limit: number): string[] {
  return sql.column<string>(
    `SELECT id FROM deliveries WHERE webhook = ? AND head ->> '$.dueAt' <= ? ORDER BY head ->> '$.dueAt' LIMIT ?`,
    ...[webhook.id, now.toISOString(), limit],
  );
}

/** Newest first. */
export function listDeliveries(sql: Sql, webhook: Webhook, paging: Paging): Page<WebhookDelivery> {
  const rows = sql.all<{ position: number; id: string; head: string }>(
    'SELECT * FROM deliveries WHERE webhook = ? AND position < ? ORDER BY position DESC LIMIT ?',
    ...[webhook.id, cursorNumber(paging) || Number.MAX_SAFE_INTEGER, paging.limit + 1],
  );
  return mapPage(
    pageOf(rows, paging, (row) => row.position),
    ({ id, head }) => ({ id, ...(JSON.parse(head) as Omit<WebhookDelivery, 'id'>) }),
  );
}
