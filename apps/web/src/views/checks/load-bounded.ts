import type { List, UnreadStates } from '#client';

export const MAX_ITEMS = 1000;

export interface Bounded<Item> {
  readonly items: readonly Item[];
  readonly hasMore: boolean;
  readonly unread?: UnreadStates;
}

/** The start of a list, with the states whose part it may lack. */
export async function loadBounded<Item>(list: List<Item>): Promise<Bounded<Item>> {
  const items: Item[] = [];
  let unread: UnreadStates | undefined;
  for await (const item of list.noting((lacking) => (unread ??= lacking))) {
    if (items.length === MAX_ITEMS) return { items, hasMore: true, unread };
    items.push(item);
  }
  return { items, hasMore: false, unread };
}
