import { createHmac } from 'node:crypto';
import type { JsonValue } from '#core';
import { visitLeaves } from '#terraform';
import type { Sql } from '../engine/sql.js';

/** Which objects ever held a value. A hit is only a candidate, so hashes can be short. */
export const VALUE_INDEX_SCHEMA = `
  CREATE TABLE value_index (hash INTEGER NOT NULL, life INTEGER NOT NULL, PRIMARY KEY (hash, life)) WITHOUT ROWID;
`;

const HASH_BYTES = 6;
const MAX_REMEMBERED_HASHES = 20_000;

export function valueHash(searchKey: Buffer, text: string): number {
  return createHmac('sha256', searchKey).update(text).digest().readIntBE(0, HASH_BYTES);
}

/** `indexed` are the attributes of the life's previous revision, whose values need no second look. */
type Indexer = (life: number, attributes: JsonValue, indexed?: JsonValue) => void;

function textsIn(attributes: JsonValue): Set<string> {
  const texts = new Set<string>();
  visitLeaves(attributes, (leaf) => {
    if (leaf !== null && leaf !== '') texts.add(String(leaf));
  });
  return texts;
}

/** Indexes the leaves of objects. Objects of one version repeat most values, so their hashes are remembered. */
export function valueIndexer(sql: Sql, searchKey: Buffer): Indexer {
  const known = new Map<string, number>();
  const hashOf = (text: string): number => {
    const hash = known.get(text) ?? valueHash(searchKey, text);
    known.set(text, hash);
    return hash;
  };
  return (life, attributes, indexed = null) => {
    if (known.size > MAX_REMEMBERED_HASHES) known.clear();
    const old = textsIn(indexed);
    const hashes = [...textsIn(attributes)].filter((text) => !old.has(text)).map(hashOf);
    sql.run(
      'INSERT OR IGNORE INTO value_index SELECT value, ? FROM json_each(?)',
      life,
      `[${hashes.join()}]`,
    );
  };
}
