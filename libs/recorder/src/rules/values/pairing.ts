/** Equal for items that may be the same one; undefined for an item that this test says nothing about. */
export type Identify<Item> = (item: Item, position: number) => string | undefined;

/**
 * For each returned item, the position of the existing item that it is, or undefined for a new one. The tests
 * are tried in turn on what is still unpaired. Each existing item is used once, so duplicates count.
 */
export function pairItems<Item>(
  existing: readonly Item[],
  returned: readonly Item[],
  tests: readonly Identify<Item>[],
): (number | undefined)[] {
  const partners = returned.map((): number | undefined => undefined);
  const unpaired = new Map(existing.entries());
  for (const identify of tests) {
    const waiting = new Map<string | undefined, number[]>();
    for (const [position, item] of [...unpaired].reverse()) {
      const identity = identify(item, position);
      const positions = waiting.get(identity) ?? [];
      positions.push(position);
      if (identity !== undefined) waiting.set(identity, positions);
    }
    returned.forEach((item, position) => {
      const partner = (partners[position] ??= waiting.get(identify(item, position))?.pop());
      if (partner !== undefined) unpaired.delete(partner);
    });
  }
  return partners;
}

/** The returned items' positions: first the existing items in their existing order, then the new ones. */
export function existingOrder(partners: readonly (number | undefined)[]): number[] {
  const rank = (position: number): number => partners[position] ?? Number.MAX_SAFE_INTEGER;
  return [...partners.keys()].sort((a, b) => rank(a) - rank(b));
}
