import type { Page, UnreadStates } from '../common.js';

const LIST_PAGE_SIZE = 1000;

/** A paged list: iterate over it, take `all()` of it, or fetch one `page()`. */
export class List<Item> implements AsyncIterable<Item> {
  constructor(readonly page: (paging?: { cursor?: string; limit?: number }) => Promise<Page<Item>>) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    let cursor: string | undefined;
    do {
      const { items, nextCursor } = await this.page({ cursor, limit: LIST_PAGE_SIZE });
      yield* items;
      cursor = nextCursor ?? undefined;
    } while (cursor !== undefined);
  }

  /** The same list, which also tells of each page that lacks some states' part. */
  noting(onUnread: (unread: UnreadStates) => unknown): List<Item> {
    return new List(async (paging) => {
      const page = await this.page(paging);
      if (page.unread) onUnread(page.unread);
      return page;
    });
  }

  async all(): Promise<Item[]> {
    const items: Item[] = [];
    for await (const item of this) items.push(item);
    return items;
  }
}
