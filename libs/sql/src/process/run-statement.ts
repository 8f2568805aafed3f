import type { Finished, Part, SqlLimits, Statement } from '../protocol.js';
import { ask, Refusal } from './channel.js';
import type { LoadedTables } from './loaded-tables.js';

const BATCH_LENGTH = 128 * 1024;
const MAX_ROW_MB = 32;

/** A PRAGMA takes effect when it is prepared, so it must not get that far. */
const BEGINS_AS_SELECT = /^(?:\s|--[^\n]*\n|\/\*(?:(?!\*\/)[^])*\*\/)*(?:SELECT|WITH|VALUES)\b/i;

type Cell = string | number | bigint | Buffer | null;

function jsonOf(cell: Cell): string {
  if (typeof cell === 'bigint') return String(cell);
  if (cell === Infinity || cell === -Infinity) return cell < 0 ? '-9e999' : '9e999';
  return JSON.stringify(Buffer.isBuffer(cell) ? cell.toString('hex') : cell);
}

function distinct(names: readonly string[]): string[] {
  const taken = new Set<string>();
  for (const name of names) {
    let free = name;
    for (let count = 1; taken.has(free); count++) free = `${name}:${count}`;
    taken.add(free);
  }
  return [...taken];
}

function sendRows(columns: readonly string[], cells: Iterable<Cell[]>, limit: number): void {
  const keys = columns.map((name) => `${JSON.stringify(name)}:`);
  let [rows, length, count] = [[] as string[], 0, 0];
  for (const row of cells) {
    if (++count > limit) throw new Refusal('too-many-rows');
    const json = `{${row.map((cell, at) => `${keys[at]}${jsonOf(cell)}`).join()}}`;
    if (json.length > MAX_ROW_MB * 2 ** 20) throw new Refusal('row-too-large', `${MAX_ROW_MB} MB`);
    rows.push(json);
    if ((length += json.length) < BATCH_LENGTH) continue;
    ask({ needs: 'taking', batch: { columns, rows } });
    [rows, length] = [[], 0];
  }
  ask({ needs: 'taking', batch: { columns, rows } });
}

export function runStatement(
  loaded: LoadedTables,
  { sql, markers = [], unknown }: Statement,
  limits: SqlLimits,
): Finished {
  if (!BEGINS_AS_SELECT.test(sql)) throw new Refusal('not-a-select');
  const statement = loaded.database.prepare<[], Cell[]>(sql);
  if (!statement.readonly || !statement.reader) throw new Refusal('not-a-select');
  const read = loaded.tablesReadBy(sql);
  const tables = [...read.keys()];
  loaded.load(read, ask<Part[]>({ needs: 'parts', tables }));

  const marked = new Set<string>();
  loaded.onValue = (value, address) => {
    if (!markers.some((marker) => value.includes(marker))) return value;
    marked.add(address);
    return unknown ? value.replaceAll(unknown.marker, () => unknown.filling) : value;
  };
  const columns = distinct(statement.columns().map(({ name }) => name));
  sendRows(columns, statement.raw().safeIntegers().iterate(), limits.rows);
  return { tables, marked: [...marked] };
}
