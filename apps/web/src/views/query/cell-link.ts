import type { QueryRow } from '#client';
import { linkTo } from '../../navigation/links.js';

/** A module call has no page of its own. */
const MODULE = /^module\.[^.]+(\.module\.[^.]+)*$/;

/** Where a cell leads, going by the names of its row's columns. `time` is the one that was asked about. */
export function cellLink(row: QueryRow, column: string, time: string | undefined): string | undefined {
  const text = (name: string): string | undefined => {
    const cell = row[name];
    return typeof cell === 'string' && cell !== '' ? cell : undefined;
  };
  const [value, state] = [text(column), text('state')];
  if (value === undefined) return undefined;
  if (column === 'state') return linkTo('history', { state, time });
  if (column === 'run' || column === 'runId') return linkTo('run', { state, id: value });
  if (column === 'address' && state && MODULE.test(value))
    return linkTo('resources', { state, time, filter: value });
  if (column === 'address' && state)
    return linkTo('resources', { state, time, address: value, deposed: text('deposed') });
  return undefined;
}
