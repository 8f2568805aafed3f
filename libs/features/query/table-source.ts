import { LRUCache } from 'lru-cache';
import { getOrAdd, hasCode, messageOf } from '#core';
import { UNREADABLE } from '#features/history';
import { lastOpaqueVersion } from '#features/states';
import { PARTS_AHEAD, VALUES_IN_CHUNK, type Part, type PartContent, type RowSource } from '#sql';
import type { Content, StateView } from './state-view.js';
import type { TableCache } from './table-cache.js';
import { TABLES } from './tables/all.js';
import type { Reading, Table } from './tables/table.js';

/** The one whose rows are being loaded, and the next. */
const OPEN_STATES = 1 + PARTS_AHEAD;

const MAX_CHUNKS_WITH_ROWS = 8;

type Chunks = PartContent<Buffer>['values'];

const pieceOf = (group: string, chunk: number): string => `${group} ${chunk}`;

function gapIn({ reader: { tables, state }, summary: { mirror }, version }: StateView): string | undefined {
  const opaque = lastOpaqueVersion(tables, state, version);
  if (opaque !== undefined)
    return `Version ${opaque} is opaque, as an encrypted one is, so what it changed is not known.`;
  return version === 0 && mirror && !mirror.checkedAt
    ? 'No version has been copied from its backend.'
    : undefined;
}

/** Gives one statement the rows of some views, from the cache where it can. */
export class TableSource implements RowSource {
  /** The states that could not be read, and why. */
  readonly failures: Map<string, string> = new Map();
  /** The states that lack some versions' part, and why. */
  readonly gaps: Map<string, string> = new Map();
  private readonly views: ReadonlyMap<string, StateView>;
  private readonly opened = new LRUCache<string, Promise<Content>>({ max: OPEN_STATES });
  private readonly words: ReadonlySet<string>;

  constructor(
    views: readonly StateView[],
    sql: string,
    private readonly cache: TableCache,
  ) {
    this.views = new Map(views.map((view) => [view.reader.state, view]));
    // Only a guess at which values will be read, so as to make them while their file is open.
    this.words = new Set(sql.match(/[\w-]+/g)).add('');
  }

  parts(names: readonly string[]): Promise<Part[]> {
    const parts: Part[] = [];
    for (const table of TABLES.filter(({ name }) => names.includes(name))) {
      for (const [state, view] of this.views) {
        if (view.deleted && !table.isHistory) continue;
        parts.push({ table: table.name, state, stamp: table.stamp(view) });
        const gap = table.spansVersions && gapIn(view);
        if (gap) this.gaps.set(state, gap);
      }
    }
    return Promise.resolve(parts);
  }

  async rows(part: Part): Promise<PartContent<Buffer> | undefined> {
    const piece = JSON.stringify(part.only ?? null);
    let values: Chunks = [];
    const rows = await this.cached(part, piece, part.only, async (table, view) => {
      const made = await table.rows(view);
      const named = ((await table.groups?.(view)) ?? []).filter((group) => this.words.has(group));
      values = (await this.keep(part, table, view, named)).slice(0, MAX_CHUNKS_WITH_ROWS);
      return this.cache.add(part, piece, made);
    });
    return rows && { rows, values };
  }

  values(part: Part, group: string, chunk: number): Promise<Buffer | undefined> {
    return this.cached(part, pieceOf(group, chunk), undefined, async (table, view) => {
      // A statement that reads a group without naming it probably reads them all.
      const all = this.words.has(group) ? undefined : await table.groups?.(view);
      const chunks = await this.keep(part, table, view, all ?? [group]);
      return chunks.find((one) => one[0] === group && one[1] === chunk)?.[2];
    });
  }

  private async keep(part: Part, table: Table, view: Reading, groups: readonly string[]): Promise<Chunks> {
    const chunks: Chunks[number][] = [];
    for (const group of groups) {
      const values = (await table.values?.(view, group)) ?? [];
      for (let chunk = 0; chunk * VALUES_IN_CHUNK < values.length; chunk++) {
        const some = values.slice(chunk * VALUES_IN_CHUNK, (chunk + 1) * VALUES_IN_CHUNK);
        chunks.push([group, chunk, await this.cache.add(part, pieceOf(group, chunk), some)]);
      }
    }
    return chunks;
  }

  private async cached(
    part: Part,
    piece: string,
    types: Part['only'],
    read: (table: Table, view: Reading) => Promise<Buffer | undefined>,
  ): Promise<Buffer | undefined> {
    const [table, view] = [TABLES.find(({ name }) => name === part.table), this.views.get(part.state)];
    if (!table || !view) throw new Error('The SQL process asked for a part that it was not told of');
    const known = this.cache.get(part, piece);
    if (known) return known;
    try {
      const open = (): Promise<Content> =>
        getOrAdd(this.opened, JSON.stringify([part.state, types]), () => view.open(types));
      const list = await read(table, { ...view, open });
      this.cache.reads++;
      return list;
    } catch (error) {
      if (!hasCode(error, ...UNREADABLE)) throw error;
      this.failures.set(part.state, messageOf(error));
      return undefined;
    }
  }
}
