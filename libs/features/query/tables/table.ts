import type { QueryColumn, QueryTable } from '#contract';
import { ExactNumber, stringifyJson } from '#core';
import type { TableShape } from '#sql';
import type { Content, StateView } from '../state-view.js';

export type Column = readonly [type: QueryColumn['type'], description: string];

type Cell = string | number | null;

/** `open` is the view's, kept for as long as the state is being read. */
export interface Reading extends Omit<StateView, 'open'> {
  readonly open: () => Promise<Content>;
}

export interface Table extends QueryTable, TableShape {
  /** Whether it has rows for deleted states. */
  readonly isHistory?: boolean;
  stamp(view: StateView): string;
  /** Those of the table that it is stored in, after `state`. */
  rows(view: Reading): Promise<Cell[][]>;
  /** Values that are costly to make are stored in groups, and a group is made when a statement first reads from it. */
  values?(view: Reading, group: string): Promise<string[]>;
  /** Set if all groups come from one file, so that it pays to make several at once. */
  groups?(view: Reading): Promise<string[]>;
}

export const STATE: Column = ['text', "The state's name"];

export function describeColumns(columns: Readonly<Record<string, Column>>): QueryColumn[] {
  return Object.entries({ state: STATE, ...columns }).map(([name, [type, description]]) => ({
    name,
    type,
    description,
  }));
}

function cellOf(value: unknown, [type]: Column): Cell {
  if (value === undefined) return null;
  if (type === 'json') return stringifyJson(value);
  if (value instanceof ExactNumber) return value.text;
  return typeof value === 'boolean' ? Number(value) : (value as Cell);
}

interface Listing<Name extends string> extends Pick<Table, 'name' | 'description' | 'isHistory'> {
  readonly columns: Readonly<Record<Name, Column>>;
  /** By default, any event of the state may change the rows. */
  readonly stamp?: Table['stamp'];
  items(view: Reading): Promise<readonly Partial<Record<NoInfer<Name>, unknown>>[]>;
}

/** A table with a row for each item of a list, and a column for each of some fields. */
export function listTable<Name extends string>(listing: Listing<Name>): Table {
  const { name, description, isHistory, stamp = ({ stamps }) => stamps.events } = listing;
  const columns = Object.entries<Column>(listing.columns);
  const declared = columns.map(
    ([column, [type]]) => `"${column}" ${type === 'integer' || type === 'boolean' ? 'INTEGER' : 'TEXT'}`,
  );
  return {
    ...{ name, description, isHistory, stamp },
    columns: describeColumns(listing.columns),
    storedIn: name,
    definition: `CREATE TABLE ${name} (state TEXT, ${declared.join()}); CREATE INDEX ${name}_by_state ON ${name} (state)`,
    rows: async (view) =>
      (await listing.items(view)).map((item) =>
        columns.map(([field, column]) => cellOf(item[field as Name], column)),
      ),
  };
}

export function isBy(time: string | undefined): (when: string) => boolean {
  return (when) => time === undefined || when <= time;
}
