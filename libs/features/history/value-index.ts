import { createHmac } from 'node:crypto';
import { sql, type SelectQueryBuilder } from 'kysely';
import type { JsonValue, Principal } from '#core';
import { precompiled, queryBuilder, reachedBy, type Ledger, type Tables } from '#store';
import { visitLeaves } from '#terraform';
import type { Revision } from './revision.js';
import { db } from './tables.js';

const HASH_BYTES = 6;
const MAX_REMEMBERED_HASHES = 20_000;

export function valueHash({ keyring }: Ledger, text: string): number {
  return createHmac('sha256', keyring.searchKey).update(text).digest().readIntBE(0, HASH_BYTES);
}

/** The objects in the caller's scope that may ever have held the value with this hash. */
export function mayHaveHeld(
  caller: Principal,
  hash: number,
): SelectQueryBuilder<{ found: Candidate }, 'found', Candidate> {
  const found = db
    .selectFrom('value_index')
    .innerJoin('revisions', 'id', 'value_index.history')
    .select(['value_index.history', 'state'])
    .where('hash', '=', hash);
  return queryBuilder<object>()
    .selectFrom(found.as('found'))
    .selectAll()
    .where(reachedBy(caller))
    .orderBy('history');
}

type Candidate = Pick<Revision, 'history' | 'state'>;

/** `indexed` are the attributes of the object's previous revision, whose values need no second look. */
type Indexer = (history: number, attributes: JsonValue, indexed?: JsonValue) => void;

const insertHashes = precompiled(({ history, hashes }: { history: number; hashes: string }) =>
  db
    .insertInto('value_index')
    .orIgnore()
    .columns(['hash', 'history'])
    .expression(sql`SELECT value, ${history} FROM json_each(${hashes})`),
);

function textsIn(attributes: JsonValue): Set<string> {
  const texts = new Set<string>();
  visitLeaves(attributes, (leaf) => {
    if (leaf !== null && leaf !== '') texts.add(String(leaf));
  });
  return texts;
}

/** Indexes the leaves of objects. Objects of one version repeat most values, so their hashes are remembered. */
export function valueIndexer(tables: Tables, ledger: Ledger): Indexer {
  const known = new Map<string, number>();
  const hashOf = (text: string): number => {
    const hash = known.get(text) ?? valueHash(ledger, text);
    known.set(text, hash);
    return hash;
  };
  return (history, attributes, indexed = null) => {
    if (known.size > MAX_REMEMBERED_HASHES) known.clear();
    const old = textsIn(indexed);
    const hashes = [...textsIn(attributes)].filter((text) => !old.has(text)).map(hashOf);
    tables.run(insertHashes({ history, hashes: `[${hashes.join()}]` }));
  };
}
