import { isDeepStrictEqual } from 'node:util';
import type { SecretSummary } from '#contract';
import { jsonEqual, type Principal } from '#core';
import { printFieldPath, valueAt, visitLeaves } from '#terraform';
import type { Sql } from '../engine/sql.js';
import { unlessDamaged } from '../engine/unless-damaged.js';
import { subjectOf } from '../objects/entries.js';
import { latestRevision, readRevision, type Revision } from '../objects/revisions.js';
import type { ReadModels } from '../read-models.js';
import { shownPath } from '../redaction/shown-path.js';
import { valueHash } from '../search/value-index.js';
import { pathOf, type SecretRow } from './rows.js';
import { shownSecretPath } from './shown-secret-path.js';

const MAX_PLACES = 50;

type Place = SecretSummary['alsoUsedAt'][number];

/** A place that shows the value in clear is left out: naming it would hand the secret to a reader. */
async function hiddenCopies(
  models: ReadModels,
  revision: Revision | undefined,
  hash: number,
): Promise<Place[]> {
  const object = await readRevision(models.ledger.vaults, revision);
  if (!revision || !object) return [];
  const { state, address } = revision;
  const lens = await models.redactor(state);
  const shown = lens.value(subjectOf(object));
  const places: Place[] = [];
  visitLeaves(object.attributes, (leaf, path) => {
    if (leaf === null || jsonEqual(valueAt(shown, path), leaf)) return;
    if (valueHash(models.ledger.keyring.searchKey, String(leaf)) !== hash) return;
    places.push({ state, address, path: lens.text(printFieldPath(shownPath(path, shown))) });
  });
  return places;
}

/** Values that state does not hold are known only by their fingerprints, which are equal within one state. */
async function samePrints(models: ReadModels, sql: Sql, secret: SecretRow): Promise<Place[]> {
  const rows = sql.all<SecretRow>(
    'SELECT * FROM secrets WHERE state = ? AND print = ? LIMIT ?',
    secret.state,
    secret.print,
    MAX_PLACES,
  );
  const places: Place[] = [];
  for (const row of rows) {
    const revision = latestRevision(sql, row.life);
    if (!revision) continue;
    const path = pathOf(await models.ledger.vaults.forReading(revision.key), row);
    places.push({
      state: row.state,
      address: revision.address,
      path: await shownSecretPath(models, sql, row, path),
    });
  }
  return places;
}

/** Where a secret's current value stands, besides its `own` place. */
export async function otherUses(
  models: ReadModels,
  sql: Sql,
  caller: Principal,
  secret: SecretRow,
  own: Place,
): Promise<Place[]> {
  const places = await samePrints(models, sql, secret);
  const lives = sql.column<number>(
    `SELECT value_index.life FROM value_index JOIN revisions ON id = value_index.life JOIN states USING (state)
     WHERE hash = ? AND in_scope(?, state) AND head -> '$.deleted' IS NULL LIMIT ?`,
    ...[secret.hash, caller.scope, MAX_PLACES],
  );
  for (const life of lives)
    places.push(
      ...(await unlessDamaged(() => hiddenCopies(models, latestRevision(sql, life), secret.hash ?? 0))),
    );
  const distinct = new Map(places.map((place) => [JSON.stringify(place), place]));
  return [...distinct.values()].filter((place) => !isDeepStrictEqual(place, own)).slice(0, MAX_PLACES);
}
