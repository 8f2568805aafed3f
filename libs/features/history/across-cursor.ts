import type { Paging } from '#bus';
import { LedgerError } from '#core';

/** Where a page across states begins. It names the state, since servers may number their states differently. */
export interface Place {
  readonly state: string;
  /** Keeps a write from shifting a state that is partly listed. It is 0 for one that is not begun. */
  readonly version: number;
  readonly entry: number;
  /** How many of that entry's items are listed already. */
  readonly item: number;
}

export function startOf(state: string): Place {
  return { state, version: 0, entry: 0, item: 0 };
}

export function cursorAt({ state, version, entry, item }: Place): string {
  return [version, entry, item, state].join('.');
}

export function placeOf({ cursor }: Paging): Place {
  if (cursor === undefined) return startOf('');
  const [, version, entry, item, state] = /^(\d{1,15})\.(\d{1,15})\.(\d{1,15})\.(.+)$/s.exec(cursor) ?? [];
  if (state !== undefined)
    return { state, version: Number(version), entry: Number(entry), item: Number(item) };
  throw new LedgerError('invalid', 'bad_cursor', 'The cursor does not belong to this list.', {
    remedy: 'Pass the nextCursor of the previous page unchanged.',
  });
}
