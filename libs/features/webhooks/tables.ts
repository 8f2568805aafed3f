import { queryBuilder, type Json } from '#store';
import type { Delivery } from './domain/deliveries.js';

export const SCHEMA = `
  CREATE TABLE deliveries (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, webhook TEXT NOT NULL, head TEXT NOT NULL);
  CREATE INDEX deliveries_by_webhook ON deliveries (webhook);
  CREATE INDEX deliveries_by_due ON deliveries (webhook, head ->> '$.dueAt');
`;

interface WebhookTables {
  deliveries: { position: number; id: string; webhook: string; head: Json<Delivery> };
}

export const db = queryBuilder<WebhookTables>();
