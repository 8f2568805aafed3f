import { encodePieces } from '#store';
import type { ObjectChange, StateEntry } from '#terraform';
import type { Projection, VersionStep } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { VALUE_INDEX_SCHEMA, valueIndexer } from '../search/value-index.js';
import { readAt } from './entries.js';
import type { Revision } from './revisions.js';

type Link = Pick<Revision, 'id' | 'life' | 'action'>;

/** Only earlier versions count, since objects may swap addresses within one. */
function lastRevisionAt(sql: Sql, { state, version }: VersionStep, entry: StateEntry): Link | undefined {
  return sql.get<Link>(
    `SELECT id, life, action FROM revisions INDEXED BY revisions_by_address
     WHERE state = ? AND address = ? AND deposed = ? AND version < ? ORDER BY id DESC LIMIT 1`,
    state,
    entry.address,
    entry.deposed ?? '',
    version,
  );
}

/** Returns the life that the revision belongs to. */
function addRevision(
  sql: Sql,
  step: VersionStep,
  change: ObjectChange,
  entry: StateEntry,
  id: number,
): number {
  const last = lastRevisionAt(sql, step, change.before ?? entry);
  // An object made where one was removed continues that history: the engine may save between the halves of a replacement.
  const previous = change.before || last?.action === 'removed' ? last : undefined;
  const life = previous?.life ?? id;
  sql.run(
    'INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    ...[id, life, previous?.id, step.state, step.version, change.kind],
    ...[entry.address, entry.deposed ?? '', Number(entry.tainted), entry.provider],
    ...[step.after.formatVersion, step.document.ref.key],
    change.after && encodePieces(step.document.table.slice(entry.start, entry.end - entry.start)),
  );
  return life;
}

export const objectsProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE revisions (
      id INTEGER PRIMARY KEY, life INTEGER NOT NULL, previous INTEGER,
      state TEXT NOT NULL, version INTEGER NOT NULL, action TEXT NOT NULL,
      address TEXT NOT NULL, deposed TEXT NOT NULL, tainted INTEGER NOT NULL, provider TEXT NOT NULL,
      format INTEGER NOT NULL, key TEXT NOT NULL, location BLOB
    );
    CREATE INDEX revisions_by_address ON revisions (state, address, deposed);
    CREATE INDEX revisions_by_version ON revisions (state, version);
    CREATE INDEX revisions_by_life ON revisions (life);
    ${VALUE_INDEX_SCHEMA}
  `,

  async onVersion(step, { sql, ledger, breathe }) {
    const index = valueIndexer(sql, ledger.keyring.searchKey);
    let id = sql.column<number | null>('SELECT max(id) FROM revisions')[0] ?? 0;
    // Removals first, so that an object that moves into a freed address is the last revision there.
    for (const change of step.changes.toSorted((a, b) => Number(!b.after) - Number(!a.after))) {
      const entry = change.after ?? change.before;
      if (!entry) continue;
      const life = addRevision(sql, step, change, entry, ++id);
      if (change.after) {
        const indexed = step.before && change.before && readAt(step.before, change.before).attributes;
        index(life, readAt(step.after, entry).attributes, indexed);
      }
      await breathe();
    }
  },
};
