import { sql } from 'kysely';
import { mayHaveHeld } from '#features/history';
import { deletedStates } from '#features/states';
import { unlessUnread } from '#redaction';
import { secrets } from './rows.js';
import type { PlaceInState, SecretPlaces } from './secret-places.js';
import type { SecretRow } from './tables.js';

const MAX_PLACES = 50;

const keyOf = ({ state, address, path }: PlaceInState): string => JSON.stringify([state, address, path]);

/** Where a secret's current value stands, besides its `own` place. */
export async function otherUses(
  places: SecretPlaces,
  { state, print, hash }: SecretRow,
  own: PlaceInState,
): Promise<PlaceInState[]> {
  const { reader } = places;
  const { tables, caller } = reader;
  const found: PlaceInState[] = [];
  // Values that state does not hold are known only by their fingerprints, which are equal within one state.
  const alike =
    print === null ? [] : tables.all(secrets.where((one) => one.and({ state, print })).limit(MAX_PLACES));
  for (const row of alike) {
    const { address, path } = await places.ofSecret(row);
    found.push({ state, address, path });
  }
  if (hash !== null) {
    const holders = mayHaveHeld(caller, hash).where(sql<boolean>`state NOT IN ${deletedStates}`);
    for (const holder of tables.all(holders.limit(MAX_PLACES))) {
      const copies = await unlessUnread(reader.on(holder.state), (ofHolder) =>
        places.ofHiddenCopies(ofHolder, holder.history, hash, MAX_PLACES + 1),
      );
      found.push(...copies);
    }
  }
  const distinct = new Map(found.map((place) => [keyOf(place), place]));
  distinct.delete(keyOf(own));
  return [...distinct.values()].slice(0, MAX_PLACES);
}
