import type { Paging } from '#bus';
import type { Page } from '#contract';
import type { RawRead, Reader } from '#redaction';
import { breathing } from '#store';
import type { ReadableState, StateEntry } from '#terraform';
import { cursorAt, placeOf, startOf, type Place } from './across-cursor.js';
import { ScopeVersions, type Choice, type OpenState } from './scope-versions.js';

/** A page ends after this much, even if it is empty. Time is no measure here: it depends on hidden values. */
const MAX_STATES_IN_PAGE = 200;
const MAX_ENTRIES_IN_PAGE = 30_000;

type ItemsOf<Item> = (entry: StateEntry) => readonly Item[];

export interface Listing<Item> {
  entriesOf(file: ReadableState): readonly StateEntry[];
  itemsIn(opened: OpenState): ItemsOf<Item> | Promise<ItemsOf<Item>>;
  /** With it, a request to reveal is granted and recorded. */
  readonly read?: RawRead['data'];
}

/** A page of what the objects of many states give, by the states' names and then in file order. */
export async function pageAcrossStates<Item>(
  reader: Reader,
  query: Choice & Paging,
  listing: Listing<Item>,
): Promise<Page<Item>> {
  const first = placeOf(query);
  const versions = new ScopeVersions(reader, query, listing.read);
  const items: Item[] = [];
  const endingBefore = (place: Place): Page<Item> => ({ items, nextCursor: cursorAt(place) });
  const breathe = breathing();
  let entriesSeen = 0;

  for (const [statesSeen, state] of versions.statesFrom(first.state).entries()) {
    const start = state === first.state ? first : startOf(state);
    if (statesSeen === MAX_STATES_IN_PAGE) return endingBefore(start);
    await breathe();
    const opened = await versions.open(start);
    if (!opened) continue;
    const { version, file } = opened;
    const itemsOf = await listing.itemsIn(opened);
    for (const [entry, object] of listing.entriesOf(file).entries()) {
      if (entry < start.entry) continue;
      if (entriesSeen++ === MAX_ENTRIES_IN_PAGE) return endingBefore({ state, version, entry, item: 0 });
      for (const [item, found] of itemsOf(object).entries()) {
        if (entry === start.entry && item < start.item) continue;
        if (items.length === query.limit) return endingBefore({ state, version, entry, item });
        items.push(found);
      }
      const pause = breathe();
      if (pause) await pause;
    }
  }
  return { items, nextCursor: null };
}
