import Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { PARTS_AHEAD, VALUES_IN_CHUNK, type Part, type PartContent, type TableShape } from '../protocol.js';
import { ask, unpack } from './channel.js';
import { keysLookedUp, opensForReading, type Instruction } from './program.js';

const MAX_PATTERNS = 100;

/** Chunks of stored values. A key has the part's stamp, so databases can share them. */
export type ValueCache = LRUCache<string, (string | null)[]>;

const keyOf = ({ table, state, stamp }: Part, group: string, chunk: number): string =>
  `${table}\n${state}\n${stamp}\n${group}\n${chunk}`;

/** A database in memory. While a statement runs, the tables that it reads hold its parts and no others. */
export class LoadedTables {
  readonly database: Database.Database = new Database(':memory:');
  /** Is given each stored value that is read, with its object's address. */
  onValue: (value: string, address: string) => string = (value) => value;
  /** By table and state. */
  private readonly parts = new Map<string, Map<string, Part>>();
  /** The tables that this statement reads. The others' parts may be out of date. */
  private current: readonly string[] = [];
  /** Rows are mostly read in the order of their values. */
  private last: { part: Part; group: string; chunk: number; values: (string | null)[] } | undefined;
  /** Chunks that the server could not give to this statement. */
  private readonly lacking = new Set<string>();

  constructor(
    private readonly shapes: readonly TableShape[],
    private readonly values: ValueCache,
  ) {
    const { database } = this;
    // Sorting must not spill values into a file.
    database.pragma('temp_store = MEMORY');
    database.function(
      'stored_value',
      (table: string, state: string, group: unknown, at: number, address: string) => {
        const value = this.storedValue(
          this.current.includes(table) ? this.parts.get(table)?.get(state) : undefined,
          String(group),
          at,
        );
        return value === null ? null : this.onValue(value, address);
      },
    );
    const patterns = new LRUCache<string, RegExp>({
      max: MAX_PATTERNS,
      memoMethod: (text) => new RegExp(text, 'u'),
    });
    database.function('regexp', { deterministic: true }, (pattern: string | null, text: string | null) =>
      pattern === null || text === null ? null : BigInt(patterns.memo(String(pattern)).test(text)),
    );
    for (const { definition } of shapes) database.exec(definition);
  }

  /** By the statement's program, so no spelling of a name is missed. Each comes with the only groups that it can reach, if that is certain. */
  tablesReadBy(sql: string): Map<string, Part['only']> {
    const program = this.database.prepare<[], Instruction>(`EXPLAIN ${sql}`).all();
    const trees = this.database
      .prepare<[], { name: string; tbl_name: string; rootpage: number }>(
        'SELECT name, tbl_name, rootpage FROM sqlite_schema',
      )
      .all();
    const read = new Map<string, Part['only']>();
    for (const { name, storedIn, groupIndex } of this.shapes) {
      const pages = trees.filter(({ tbl_name }) => tbl_name === storedIn).map(({ rootpage }) => rootpage);
      const index = trees.find((tree) => tree.name === groupIndex)?.rootpage;
      if (program.some((one) => opensForReading(one) && pages.includes(one.p2)))
        read.set(name, index === undefined ? undefined : keysLookedUp(program, pages, index));
    }
    return read;
  }

  load(tables: ReadonlyMap<string, Part['only']>, wanted: readonly Part[]): void {
    this.current = [...tables.keys()];
    this.lacking.clear();
    for (const { name, storedIn } of this.shapes.filter(({ name }) => tables.has(name))) {
      const parts = wanted.filter(({ table }) => table === name);
      this.loadTable(
        name,
        storedIn,
        new Map(parts.map((part) => [part.state, { ...part, only: tables.get(name) }])),
      );
    }
  }

  private loadTable(name: string, storedIn: string, wanted: Map<string, Part>): void {
    const { database } = this;
    const loaded = this.parts.get(name) ?? new Map<string, Part>();
    this.parts.set(name, loaded);
    for (const { state, stamp, only } of loaded.values()) {
      const part = wanted.get(state);
      if (part?.stamp === stamp) {
        if (!only || part.only?.every((group) => only.includes(group))) continue;
        // After two different questions, more are likely.
        wanted.set(state, { ...part, only: undefined });
      }
      database.prepare(`DELETE FROM ${storedIn} WHERE state = ?`).run(state);
      loaded.delete(state);
    }
    const missing = [...wanted.values()].filter(({ state }) => !loaded.has(state));
    const others = database.prepare(`SELECT * FROM ${storedIn}`).columns().slice(1);
    const insert = database.prepare(`INSERT INTO ${storedIn} VALUES (?${', ?'.repeat(others.length)})`);
    const insertAll = database.transaction((state: string, rows: unknown[][]) => {
      for (const row of rows) insert.run(state, row);
    });
    for (const [index, part] of missing.entries()) {
      const next = missing.slice(index + 1, index + 1 + PARTS_AHEAD);
      const content = ask<PartContent<string> | null>({ needs: 'rows', part, next });
      if (!content) continue;
      insertAll(part.state, unpack(content.rows));
      for (const [group, chunk, values] of content.values)
        this.values.set(keyOf(part, group, chunk), unpack(values));
      loaded.set(part.state, part);
    }
  }

  private storedValue(part: Part | undefined, group: string, at: number): string | null {
    if (!part) return null;
    const chunk = Math.floor(at / VALUES_IN_CHUNK);
    const { last } = this;
    if (last?.part === part && last.group === group && last.chunk === chunk)
      return last.values[at % VALUES_IN_CHUNK] ?? null;
    const key = keyOf(part, group, chunk);
    let values = this.values.get(key);
    if (!values && !this.lacking.has(key)) {
      const packed = ask<string | null>({ needs: 'values', part, group, chunk });
      values = packed === null ? undefined : unpack(packed);
      if (values) this.values.set(key, values);
      else this.lacking.add(key);
    }
    this.last = values && { part, group, chunk, values };
    return values?.[at % VALUES_IN_CHUNK] ?? null;
  }
}
