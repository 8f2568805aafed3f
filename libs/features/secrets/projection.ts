import type { Updateable } from 'kysely';
import type { SecretEvent } from '#contract';
import { getOrAdd, type Recorded } from '#core';
import { historyAt } from '#features/history';
import { authorOf } from '#features/states';
import {
  loadJson,
  precompiled,
  toJson,
  type Projection,
  type ProjectionContext,
  type Tables,
  type Vault,
} from '#store';
import { isSecretEvent, type SecretItem, type SecretStreamEvent } from './domain/events.js';
import { secretsByObject } from './rows.js';
import { db, SCHEMA, type SecretRow, type SecretTables } from './tables.js';

type Event = Recorded<SecretStreamEvent> & { readonly state: string };

function changesBy(
  { type, runId }: Event,
  item: SecretItem,
  time: string,
): Updateable<SecretTables['secrets']> {
  if (type === 'SecretUnreadable')
    return { cleared: 0, unreadable: 1, unreadable_run: runId ?? null, undetectable: 1 };
  const readable = { unreadable: 0, unreadable_run: null };
  if (type === 'SecretCleared') return { ...readable, print: null, hash: null, cleared: 1 };
  const { print = null, hash = null, writeOnly = false } = item;
  return {
    ...readable,
    print,
    hash,
    written_at: time,
    cleared: 0,
    write_only: Number(writeOnly),
    undetectable: writeOnly ? 1 : undefined,
  };
}

const HISTORY_TYPES = {
  SecretWritten: 'written',
  SecretUnreadable: 'unreadable',
  SecretCleared: 'cleared',
} as const;

function historyEntry(tables: Tables, event: Event, { writtenIn }: SecretItem): SecretEvent {
  const { state, data } = event;
  const type = HISTORY_TYPES[event.type];
  const version = writtenIn ?? data.version;
  const fromVersion = writtenIn !== undefined || data.source.stream.startsWith('state-');
  const { time, actor, who, runId } = fromVersion
    ? authorOf(tables, state, version)
    : { ...event, time: data.at, who: undefined };
  return { type, time, actor, who, runId, version };
}

const lastSecretId = precompiled(({ first, last }: ProjectionContext['ids']) =>
  db
    .selectFrom('secrets')
    .select('id')
    .where('id', '>=', first)
    .where('id', '<=', last)
    .orderBy('id', 'desc')
    .limit(1),
);

/** Gives the id of the secret at a path of an object, which it adds if it is new. */
function secretIds(
  { tables, ids, partition: state }: ProjectionContext,
  vault: Vault,
): (history: number, path: string) => number {
  const secretsOf = secretsByObject(tables, vault);
  return (history, path) => {
    const rows: Map<string, Pick<SecretRow, 'id'>> = secretsOf(history);
    return getOrAdd(rows, path, () => {
      const id = (tables.get(lastSecretId(ids))?.id ?? ids.first) + 1;
      const sealed = toJson(vault.seal(Buffer.from(path)));
      tables.run(db.insertInto('secrets').values({ id, state, history, sealed_path: sealed }));
      return { id };
    }).id;
  };
}

function projectItem(tables: Tables, id: number, event: Event, item: SecretItem): void {
  const { state } = event;
  const { print } = item;
  const reused =
    print !== undefined &&
    tables.get(
      db
        .selectFrom('secret_events')
        .select('rowid')
        .where((row) => row.and({ secret: id, print })),
    );
  const entry = { ...historyEntry(tables, event, item), reused: reused ? true : undefined };
  tables.run(
    db
      .insertInto('secret_events')
      .values({ state, secret: id, type: entry.type, print, entry: toJson(entry) }),
  );
  tables.run(
    db
      .updateTable('secrets')
      .set(changesBy(event, item, entry.time))
      .where('id', '=', id),
  );
}

export const secretHistoryProjection: Projection = {
  revision: 1,
  schema: SCHEMA,

  async onEvent({ event }, context) {
    if (!isSecretEvent(event)) return;
    const { tables, ledger, breathe } = context;
    const idOf = secretIds(context, await ledger.vaults.forReading(event.data.items.key));
    for (const item of await loadJson<SecretItem[]>(context, event.data.items)) {
      const history = historyAt(tables, event.state, item.address, event.data.version, item.removed);
      if (history !== undefined) projectItem(tables, idOf(history, item.path), event, item);
      await breathe();
    }
  },
};
