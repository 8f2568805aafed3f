import { queryBuilder, type Json } from '#store';
import type { Session } from './domain/sessions.js';

export const SCHEMA = `
  CREATE TABLE sessions (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, actor TEXT NOT NULL, parent TEXT,
    expires_at TEXT NOT NULL, session TEXT NOT NULL
  );
  CREATE INDEX sessions_by_expiry ON sessions (expires_at);
`;

interface AccessTables {
  /** Those that have a token, and were not ended. */
  sessions: {
    position: number;
    id: string;
    actor: string;
    parent: string | null;
    expires_at: string;
    session: Json<Omit<Session, 'hash'>>;
  };
}

export const db = queryBuilder<AccessTables>();
