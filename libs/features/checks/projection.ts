import type { Insertable } from 'kysely';
import { keyIdOf, projectedHead } from '#features/states';
import { loadJson, toJson, type Projection, type ProjectionContext, type Tables } from '#store';
import { isViolationEvent, type Found, type Moved, type ViolationList } from './domain/violations.js';
import { db, SCHEMA, type ProgressRow } from './tables.js';

function saveProgress(tables: Tables, row: Insertable<ProgressRow>): void {
  tables.run(
    db
      .insertInto('check_progress')
      .values(row)
      .onConflict((conflict) => conflict.doUpdateSet(row)),
  );
}

function openId(
  tables: Tables,
  state: string,
  check_id: string,
  { address = '', fingerprint }: Found,
): number {
  const open = db.selectFrom('violations').select('id').where('ended_in', 'is', null);
  return tables.get(open.where((row) => row.and({ state, check_id, address, fingerprint })))?.id ?? 0;
}

async function start(
  context: ProjectionContext,
  { checkId, version, exact, items }: ViolationList,
): Promise<void> {
  const { tables, ids, partition: state, breathe } = context;
  const found = await loadJson<Found[]>(context, items);
  const own = db.selectFrom('violations').where((row) => row.between('id', ids.first, ids.last));
  let id = tables.get(own.select('id').orderBy('id', 'desc').limit(1))?.id ?? ids.first;
  for (const { address = '', fingerprint } of found) {
    const began = { found_in: version, found_at: address, found_exactly: Number(exact) };
    tables.run(
      db
        .insertInto('violations')
        .values({ id: ++id, state, check_id: checkId, address, fingerprint, ...began }),
    );
    await breathe();
  }
}

async function end(
  context: ProjectionContext,
  { checkId, version, exact, items }: ViolationList,
): Promise<void> {
  const { tables, partition, breathe } = context;
  for (const found of await loadJson<Found[]>(context, items)) {
    const row = db.updateTable('violations').where('id', '=', openId(tables, partition, checkId, found));
    tables.run(row.set({ ended_in: version, ended_exactly: Number(exact) }));
    await breathe();
  }
}

async function move(context: ProjectionContext, { checkId, items }: ViolationList): Promise<void> {
  const { tables, partition, breathe } = context;
  // All are found first, as objects may swap addresses.
  const moves = (await loadJson<Moved[]>(context, items)).map(({ from, address, fingerprint }) => ({
    id: openId(tables, partition, checkId, { address: from, fingerprint }),
    address,
  }));
  for (const { id, address } of moves) {
    tables.run(db.updateTable('violations').set({ address }).where('id', '=', id));
    await breathe();
  }
}

export const violationsProjection: Projection = {
  revision: 1,
  schema: SCHEMA,

  onEvent({ event }, context) {
    if (!isViolationEvent(event)) return undefined;
    const { tables } = context;
    const { state } = event;
    // The state was purged while the checks ran.
    if (event.data.key !== keyIdOf(state, projectedHead(tables, state)?.generation ?? 0)) return undefined;
    if (event.type === 'ChecksRan') {
      for (const [check_id, version] of Object.entries(event.data.upTo))
        saveProgress(tables, { state, check_id, version });
      return undefined;
    }
    if (event.type !== 'CheckCouldNotRun')
      return { ViolationsStarted: start, ViolationsEnded: end, ViolationsMoved: move }[event.type](
        context,
        event.data,
      );
    const { checkId, version, note } = event.data;
    return saveProgress(tables, {
      state,
      check_id: checkId,
      version,
      failed_in: version,
      failure: toJson(note),
    });
  },
};
