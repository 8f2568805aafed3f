import type { SecretEvent } from '#contract';
import type { Recorded } from '#core';
import { isSecretEvent, type SecretEventType, type SecretItem, type SecretStreamEvent } from '#domain';
import type { Vault } from '#store';
import type { Projection } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { lifeAt } from '../objects/lives.js';
import { authorOf } from '../states/versions.js';
import { secretsOfLife } from './rows.js';

type Event = Recorded<SecretStreamEvent> & { readonly state: string };

const UPDATES: Readonly<Record<SecretEventType, string>> = {
  SecretWritten: `print = @print, hash = @hash, written_at = @time, cleared = 0, unreadable = 0, unreadable_run = NULL,
    write_only = @writeOnly, undetectable = max(undetectable, @writeOnly)`,
  SecretUnreadable: 'cleared = 0, unreadable = 1, unreadable_run = @runId, undetectable = 1',
  SecretCleared: 'print = NULL, hash = NULL, cleared = 1, unreadable = 0, unreadable_run = NULL',
};

const HISTORY_TYPES = {
  SecretWritten: 'written',
  SecretUnreadable: 'unreadable',
  SecretCleared: 'cleared',
} as const;

function historyEntry(sql: Sql, event: Event, { writtenIn }: SecretItem): SecretEvent {
  const { state, data } = event;
  const type = HISTORY_TYPES[event.type];
  const version = writtenIn ?? data.version;
  const fromVersion = writtenIn !== undefined || data.source.stream.startsWith('state-');
  const { time, actor, who, runId } = fromVersion
    ? authorOf(sql, state, version)
    : { ...event, time: data.at, who: undefined };
  return { type, time, actor, who, runId, version };
}

function projectItem(sql: Sql, vault: Vault, event: Event, item: SecretItem): void {
  const { state } = event;
  const life = lifeAt(sql, state, item.address, event.data.version, item.removed);
  if (life === undefined) return;
  const id =
    secretsOfLife(sql, vault, life).get(item.path)?.id ??
    sql.run(
      'INSERT INTO secrets (state, life, sealed_path) VALUES (?, ?, ?)',
      state,
      life,
      JSON.stringify(vault.seal(Buffer.from(item.path))),
    ).id;

  const { print, hash } = item;
  const reused =
    print !== undefined && sql.get('SELECT 1 FROM secret_events WHERE secret = ? AND print = ?', id, print);
  const entry = { ...historyEntry(sql, event, item), reused: reused ? true : undefined };
  sql.run(
    'INSERT INTO secret_events VALUES (?, ?, ?, ?, ?)',
    state,
    id,
    entry.type,
    print,
    JSON.stringify(entry),
  );
  const values = {
    id,
    print,
    hash,
    time: entry.time,
    runId: event.runId,
    writeOnly: Number(item.writeOnly ?? false),
  };
  sql.run(`UPDATE secrets SET ${UPDATES[event.type]} WHERE id = @id`, values);
}

export const secretHistoryProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE secrets (
      id INTEGER PRIMARY KEY, state TEXT NOT NULL, life INTEGER NOT NULL, sealed_path TEXT NOT NULL,
      print TEXT, hash INTEGER, written_at TEXT, unreadable_run TEXT,
      write_only INTEGER NOT NULL DEFAULT 0, cleared INTEGER NOT NULL DEFAULT 0,
      unreadable INTEGER NOT NULL DEFAULT 0, undetectable INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX secrets_by_state ON secrets (state);
    CREATE INDEX secrets_by_life ON secrets (life);
    CREATE TABLE secret_events (state TEXT NOT NULL, secret INTEGER NOT NULL, type TEXT NOT NULL, print TEXT, entry TEXT NOT NULL);
    CREATE INDEX secret_events_by_secret ON secret_events (secret);
  `,

  async onEvent({ event }, { sql, ledger, breathe }) {
    if (!isSecretEvent(event)) return;
    const vault = await ledger.vaults.forReading(event.data.items.key);
    for (const item of await ledger.vaults.getJson<SecretItem[]>(event.data.items)) {
      projectItem(sql, vault, event, item);
      await breathe();
    }
  },
};
