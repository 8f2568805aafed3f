import { createHmac } from 'node:crypto';
import { sql, type SelectQueryBuilder } from 'kysely';
import { getOrAdd, type JsonValue, type Principal } from '#core';
import { precompiled, queryBuilder, reachedBy, type Ledger, type ProjectionContext } from '#store';
import { visitLeaves } from '#terraform';
import type { Revision } from './revision.js';
import { db } from './tables.js';

const HASH_BYTES = 6;
const MAX_REMEMBERED_HASHES = 20_000;
const MAX_PENDING_HASHES = 250_000;

/** Hashes are written and erased a band at a time, as each band has its own pages of the index. */
const BANDS = 256;
const BAND_WIDTH = 2 ** (8 * HASH_BYTES) / BANDS;
const HASHES_AT_ONCE = 1000;

const bandOf = (hash: number): number => Math.floor(hash / BAND_WIDTH) + BANDS / 2;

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

/** `pairs` is a JSON object whose keys are hashes, and may repeat. */
const insertHashes = precompiled(({ pairs }: { pairs: string }) =>
  db
    .insertInto('value_index')
    .orIgnore()
    .columns(['hash', 'history'])
    .expression(sql`SELECT CAST(key AS INTEGER), value FROM json_each(${pairs})`),
);

function textsIn(attributes: JsonValue): Set<string> {
  const texts = new Set<string>();
  visitLeaves(attributes, (leaf) => {
    if (leaf !== null && leaf !== '') texts.add(String(leaf));
  });
  return texts;
}

/** Indexes the leaves of one version's objects. They repeat most values, so their hashes are remembered. */
export class ValueIndexer {
  private readonly known = new Map<string, number>();
  /** By band: a hash, its history, the next hash, and so on. */
  private readonly pending = new Map<number, number[]>();
  private count = 0;

  constructor(private readonly context: ProjectionContext) {}

  get isFull(): boolean {
    return this.count >= MAX_PENDING_HASHES;
  }

  /** `indexed` are the attributes of the object's previous revision, whose values need no second look. */
  add(history: number, attributes: JsonValue, indexed: JsonValue = null): void {
    const { known, pending } = this;
    if (known.size > MAX_REMEMBERED_HASHES) known.clear();
    const old = textsIn(indexed);
    for (const text of textsIn(attributes)) {
      if (old.has(text)) continue;
      const hash = getOrAdd(known, text, () => valueHash(this.context.ledger, text));
      getOrAdd(pending, bandOf(hash), () => []).push(hash, history);
      this.count++;
    }
  }

  async flush(): Promise<void> {
    const { tables, breathe } = this.context;
    const pairs: string[] = [];
    const write = (): unknown => tables.run(insertHashes({ pairs: `{${pairs.splice(0).join()}}` }));
    for (const band of this.pending.values()) {
      for (let at = 0; at < band.length; at += 2) {
        if (pairs.push(`"${band[at]}":${band[at + 1]}`) < HASHES_AT_ONCE) continue;
        write();
        await breathe();
      }
    }
    write();
    this.pending.clear();
    this.count = 0;
  }
}

/** The index names no state, so a purge finds its rows by their ids. */
export async function eraseValues({ tables, ids, breathe }: ProjectionContext): Promise<void> {
  for (let band = -BANDS / 2; band < BANDS / 2; band++) {
    tables.run(
      db
        .deleteFrom('value_index')
        .where((row) => row.between('hash', band * BAND_WIDTH, (band + 1) * BAND_WIDTH - 1))
        .where((row) => row.between('history', ids.first, ids.last)),
    );
    await breathe();
  }
}
