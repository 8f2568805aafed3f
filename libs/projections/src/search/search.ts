import { REDACTED, type Page, type SearchHit, type SearchQuery } from '#contract';
import { requirePermission, type Principal } from '#core';
import { breathing } from '#store';
import { printFieldPath, visitLeaves } from '#terraform';
import type { Sql } from '../engine/sql.js';
import { unlessDamaged } from '../engine/unless-damaged.js';
import { subjectOf, type PlacedObject } from '../objects/entries.js';
import { readRevision, type Revision } from '../objects/revisions.js';
import { cursorNumber, pageOf, type Paging } from '../paging.js';
import type { ReadModels } from '../read-models.js';
import type { Lens } from '../redaction/redactor.js';
import { requireState, stateFilter } from '../states/list-states.js';
import { valueHash } from './value-index.js';

/** Matching what the lens shows, not what is stored, is why a search cannot confirm a guessed secret. */
function pathsShowing(value: string, lens: Lens, object: PlacedObject): string[] {
  const paths: string[] = [];
  visitLeaves(lens.value(subjectOf(object)), (leaf, path) => {
    if (leaf !== null && leaf !== REDACTED && String(leaf) === value) paths.push(printFieldPath(path));
  });
  return paths;
}

/** One hit for each stretch of versions in which an object held the value at one address and path. */
async function hitsIn(
  models: ReadModels,
  sql: Sql,
  life: Revision[],
  lens: Lens,
  value: string,
): Promise<SearchHit[]> {
  const ended: SearchHit[] = [];
  let standing = new Map<string, SearchHit>();
  for (const revision of life) {
    const { state, version, address } = revision;
    const object = await readRevision(models.ledger.vaults, revision);
    const now = new Map<string, SearchHit>();
    for (const path of object ? pathsShowing(value, lens, object) : []) {
      const key = `${address} ${path}`;
      const hit = {
        state,
        address,
        deposed: object?.deposed,
        path,
        firstVersion: version,
        lastVersion: version,
        current: false,
      };
      now.set(key, standing.get(key) ?? hit);
    }
    for (const [key, hit] of standing) {
      if (!now.has(key)) ended.push({ ...hit, lastVersion: lastReadableBefore(sql, state, version) });
    }
    standing = now;
  }
  return [...ended, ...[...standing.values()].map((hit) => stillStanding(sql, hit))];
}

function lastReadableBefore(sql: Sql, state: string, version: number): number {
  const readable = 'SELECT version FROM versions WHERE state = ? AND version < ? AND objects IS NOT NULL';
  return sql.column<number>(`${readable} ORDER BY version DESC LIMIT 1`, state, version)[0] ?? 0;
}

function stillStanding(sql: Sql, hit: SearchHit): SearchHit {
  const lastVersion = lastReadableBefore(sql, hit.state, Number.MAX_SAFE_INTEGER);
  const current = sql.get(
    `SELECT 1 FROM states WHERE state = ? AND head ->> '$.latest.version' = ? AND head -> '$.deleted' IS NULL`,
    hit.state,
    lastVersion,
  );
  return { ...hit, lastVersion, current: current !== undefined };
}

/** Finds a whole value in every state in the caller's scope, at any time. The limit counts objects. */
export async function search(
  models: ReadModels,
  caller: Principal,
  query: SearchQuery & Paging,
): Promise<Page<SearchHit>> {
  if (query.reveal) requirePermission(caller, 'read-raw');
  const only = stateFilter(caller, query.state);
  const sql = await models.current();
  if (only !== undefined) {
    requireState(sql, { caller, state: only });
    // A damaged state fails whatever the value, or the failure would confirm a guess.
    if (!query.reveal) await models.redactor(only);
  }
  const candidates = sql.all<Pick<Revision, 'life' | 'state'>>(
    `SELECT value_index.life, state FROM value_index JOIN revisions ON id = value_index.life
     WHERE hash = @hash AND value_index.life > @after AND in_scope(@scope, state) AND state = coalesce(@state, state)
     ORDER BY value_index.life`,
    {
      hash: valueHash(models.ledger.keyring.searchKey, query.value),
      after: cursorNumber(query),
      scope: caller.scope,
      state: only,
    },
  );

  const breathe = breathing();
  const revealed = new Map<string, Lens>();
  const found: { life: number; hits: SearchHit[] }[] = [];
  // Hidden candidates neither fill a page nor cause another, or the cursor would give them away.
  for (const { life, state } of candidates) {
    const revisions = sql.all<Revision>('SELECT * FROM revisions WHERE life = ? ORDER BY id', life);
    const hits = await unlessDamaged(async () => {
      const lens = revealed.get(state) ?? (await models.lens({ caller, state }, query, { via: 'search' }));
      if (query.reveal) revealed.set(state, lens);
      return hitsIn(models, sql, revisions, lens, query.value);
    });
    if (hits.length > 0 && found.push({ life, hits }) > query.limit) break;
    await breathe();
  }
  const page = pageOf(found, query, ({ life }) => life);
  return { items: page.items.flatMap(({ hits }) => hits), nextCursor: page.nextCursor };
}
