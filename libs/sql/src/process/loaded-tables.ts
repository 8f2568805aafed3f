import Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { PARTS_AHEAD, VALUES_IN_CHUNK, type Part, type PartContent, type TableShape } from '../protocol.js';
import { ask, unpack } from './channel.js';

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

  /** By the statement's program, so no spelling of a name is missed. */
  tablesReadBy(sql: string): string[] {
    const program = this.database.prepare<[], { opcode: string; p2: number }>(`EXPLAIN ${sql}`).all();
    const pages = program.filter(({ opcode }) => /^(OpenRead|ReopenIdx)$/.test(opcode)).map(({ p2 }) => p2);
    const stored = this.database
      .prepare('SELECT tbl_name FROM sqlite_schema WHERE rootpage IN (SELECT value FROM json_each(?))')
      .pluck()
      .all(JSON.stringify(pages));
    return this.shapes.filter(({ storedIn }) => stored.includes(storedIn)).map(({ name }) => name);
  }

  load(tables: readonly string[], wanted: readonly Part[]): void {
    this.current = tables;
    this.lacking.clear();
    for (const { name, storedIn } of this.shapes.filter(({ name }) => tables.includes(name)))
      this.loadTable(
        name,
        storedIn,
        new Map(wanted.flatMap((part) => (part.table === name ? [[part.state, part]] : []))),
      );
  }

  private loadTable(name: string, storedIn: string, wanted: ReadonlyMap<string, Part>): void {
    const { database } = this;
    const loaded = this.parts.get(name) ?? new Map<string, Part>();
    this.parts.set(name, loaded);
    for (const { state, stamp } of loaded.values()) {
      if (wanted.get(state)?.stamp === stamp) continue;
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
