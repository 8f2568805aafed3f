import { LedgerError, messageOf } from '#core';
import type { StoredRecord } from '../log/port.js';
import { db } from './own-tables.js';
import { precompiled } from './query-builder.js';
import type { Tables } from './tables.js';

/** The state's secrets are then incomplete, so its values are not shown. The rest of it still answers. */
export function noteDamage(
  tables: Tables,
  state: string,
  { stream, revision }: StoredRecord,
  error: unknown,
): void {
  tables.run(db.insertInto('damage').values({ state, stream, revision, message: messageOf(error) }));
}

export function damagedStates(tables: Tables): string[] {
  return tables.column(db.selectFrom('damage').select('state').distinct());
}

const damageOf = precompiled(({ state }: { state: string }) =>
  db.selectFrom('damage').select('message').where('state', '=', state),
);

export function requireIntact(tables: Tables, state: string): void {
  const damage = tables.get(damageOf({ state }));
  if (!damage) return;
  throw new LedgerError(
    'internal',
    'history_damaged',
    `The history of ${state} is damaged. ${damage.message}`,
    {
      remedy:
        'Run tfledger verify, and restore the store from a backup. Intact versions can still be exported.',
    },
  );
}
