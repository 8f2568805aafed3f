import type { Page } from '#contract';
import { LedgerError } from '#core';

export interface Paging {
  readonly cursor?: string;
  readonly limit: number;
}

/** The whole numbers that a cursor consists of, joined by dots; none for the first page. */
export function cursorNumbers({ cursor }: Pick<Paging, 'cursor'>): number[] {
  if (cursor === undefined) return [];
  if (/^\d{1,16}(\.\d{1,16}){0,3}$/.test(cursor)) return cursor.split('.').map(Number);
  throw new LedgerError('invalid', 'bad_cursor', 'The cursor does not belong to this list.', {
    remedy: 'Pass the nextCursor of the previous page unchanged.',
  });
}

/** For a cursor that is one rising key; 0 for the first page. */
export function cursorNumber(paging: Pick<Paging, 'cursor'>): number {
  return cursorNumbers(paging)[0] ?? 0;
}

/** A page from rows that were selected with a limit one higher than the page's. */
export function pageOf<Row>(
  rows: Row[],
  { limit }: Paging,
  cursorOf: (last: Row) => string | number,
): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: rows.length > limit && last !== undefined ? String(cursorOf(last)) : null };
}

/** A page of a list that depends on versions. The cursor pins them, so that a write cannot shift the list. */
export function pageOfList<Item>(list: readonly Item[], paging: Paging, ...versions: number[]): Page<Item> {
  const start = cursorNumber(paging);
  const end = start + paging.limit;
  return {
    items: list.slice(start, end),
    nextCursor: end < list.length ? [end, ...versions].join('.') : null,
  };
}

/** The version that `pageOfList` pinned, or else the one that was asked for. */
export function pinned<At extends string | undefined>(paging: Paging, at: At, index = 0): string | At {
  return cursorNumbers(paging)[index + 1]?.toString() ?? at;
}

export function mapPage<From, To>(page: Page<From>, map: (item: From) => To): Page<To> {
  return { items: page.items.map(map), nextCursor: page.nextCursor };
}

export async function mapPageInTurn<From, To>(
  page: Page<From>,
  map: (item: From) => Promise<To>,
): Promise<Page<To>> {
  const items: To[] = [];
  for (const item of page.items) items.push(await map(item));
  return { items, nextCursor: page.nextCursor };
}
