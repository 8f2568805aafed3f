import { didYouMean, hasCode, LedgerError, messageOf, type Principal } from '#core';
import type { StoredRecord } from '../log/port.js';
import { db } from './own-tables.js';
import type { Projection, ProjectionContext } from './projection.js';
import { precompiled } from './query-builder.js';
import { reachedBy, type Tables } from './tables.js';

const stateOfStream = precompiled(({ stream }: { stream: string }) =>
  db.selectFrom('streams').select('state').where('stream', '=', stream),
);

/**
 * Runs one step so that damage costs only the state it is in. That state's secrets are then incomplete,
 * so its values are not shown; see `requireIntact`. A destroyed key is no damage: its data is meant to be gone.
 */
async function contained(
  tables: Tables,
  record: StoredRecord,
  state: string | undefined,
  step: () => unknown,
): Promise<void> {
  tables.control('SAVEPOINT step');
  try {
    await step();
  } catch (error) {
    const damaged = hasCode(error, 'payload_damaged', 'event_damaged');
    if (!damaged && !hasCode(error, 'key_destroyed')) throw error;
    tables.control('ROLLBACK TO step');
    const { stream, revision } = record;
    if (damaged)
      tables.run(db.insertInto('damage').values({ state, stream, revision, message: messageOf(error) }));
  }
  tables.control('RELEASE step');
}

export async function projectRecord(
  record: StoredRecord,
  projections: readonly Projection[],
  context: ProjectionContext,
): Promise<void> {
  const { tables, ledger } = context;
  // An event that cannot be decoded does not say which state it concerns, but its stream's others do.
  const known = tables.get(stateOfStream(record))?.state;
  await contained(tables, record, known, async () => {
    const logged = { ...ledger.formats.decode(record), position: Number(record.position) };
    const { stream, state } = logged.event;
    if (known === undefined && state !== undefined)
      tables.run(db.insertInto('streams').values({ stream, state }));
    for (const { onEvent } of projections) {
      if (onEvent) await contained(tables, record, state, () => onEvent(logged, context));
    }
  });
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

/** Whether any event has concerned the state. */
export function isKnownState(tables: Tables, state: string): boolean {
  return tables.get(db.selectFrom('streams').select('state').where('state', '=', state)) !== undefined;
}

export function requireKnownState(tables: Tables, caller: Principal, state: string): void {
  if (isKnownState(tables, state)) return;
  const names = tables.column(db.selectFrom('streams').select('state').distinct().where(reachedBy(caller)));
  throw new LedgerError('not-found', 'unknown_state', `There is no state named ${state}.`, {
    remedy: didYouMean(state, names, 'List the states with: tfledger states'),
  });
}
