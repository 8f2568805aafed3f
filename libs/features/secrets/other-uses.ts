import { isDeepStrictEqual } from 'node:util';
import { sql } from 'kysely';
import type { SecretSummary } from '#contract';
import { jsonEqual } from '#core';
import { latestRevision, mayHaveHeld, readRevision, valueHash } from '#features/history';
import { deletedStates, subjectOfObject } from '#features/states';
import { shownPath, unlessDamaged, type StateReader } from '#redaction';
import { printFieldPath, valueAt, visitLeaves } from '#terraform';
import { secrets } from './rows.js';
import { placeOfSecret } from './shown-secret-path.js';
import type { SecretRow } from './tables.js';

const MAX_PLACES = 50;

type Place = SecretSummary['alsoUsedAt'][number];

/** A place that shows the value in clear is left out: naming it would hand the secret to a reader. */
async function hiddenCopies(reader: StateReader, history: number, hash: number): Promise<Place[]> {
  const { content, redactor } = await reader.open(async (ledger) => ({
    object: await readRevision(ledger, latestRevision(reader.tables, history)),
    isCopy: (text: string) => valueHash(ledger, text) === hash,
  }));
  const { object, isCopy } = content;
  if (!object) return [];
  const shown = redactor.value(subjectOfObject(object));
  const places: Place[] = [];
  visitLeaves(object.attributes, (leaf, path) => {
    if (leaf === null || jsonEqual(valueAt(shown, path), leaf) || !isCopy(String(leaf))) return;
    places.push({
      state: reader.state,
      address: object.address,
      path: redactor.text(printFieldPath(shownPath(path, shown))),
    });
  });
  return places;
}

/** Where a secret's current value stands, besides its `own` place. */
export async function otherUses(
  reader: StateReader,
  { state, print, hash }: SecretRow,
  own: Place,
): Promise<Place[]> {
  const { tables, caller } = reader;
  const places: Place[] = [];
  // Values that state does not hold are known only by their fingerprints, which are equal within one state.
  for (const row of print === null
    ? []
    : tables.all(secrets.where((one) => one.and({ state, print })).limit(MAX_PLACES))) {
    const { address, path } = await placeOfSecret(reader, row);
    places.push({ state, address, path });
  }
  if (hash !== null) {
    for (const holder of tables.all(
      mayHaveHeld(caller, hash)
        .where(sql<boolean>`state NOT IN ${deletedStates}`)
        .limit(MAX_PLACES),
    ))
      places.push(
        ...(await unlessDamaged(() => hiddenCopies(reader.on(holder.state), holder.history, hash))),
      );
  }
  const distinct = new Map(places.map((place) => [JSON.stringify(place), place]));
  return [...distinct.values()].filter((place) => !isDeepStrictEqual(place, own)).slice(0, MAX_PLACES);
}
