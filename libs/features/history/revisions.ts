import { sql, type Expression } from 'kysely';
import type { PlacedObject } from '#features/states';
import { precompiled, type Ledger, type Tables } from '#store';
import { readRevision, type Revision } from './revision.js';
import { db } from './tables.js';

const revisions = db.selectFrom('revisions').selectAll();
const newest = revisions.orderBy('id', 'desc').limit(1);

const byId = precompiled(({ id }: { id: number }) => revisions.where('id', '=', id));
const newestOf = precompiled(({ history }: { history: number }) => newest.where('history', '=', history));

const newestUpTo = precompiled(({ history, version }: { history: number; version: number }) =>
  newest.where('history', '=', history).where('version', '<=', version),
);

export function revisionWithId(tables: Tables, id: number | null): Revision | undefined {
  return id === null ? undefined : tables.get(byId({ id }));
}

export function latestRevision(tables: Tables, history: number): Revision | undefined {
  return tables.get(newestOf({ history }));
}

export function revisionUpTo(tables: Tables, history: number, version: number): Revision | undefined {
  return tables.get(newestUpTo({ history, version }));
}

/** The last revision in which the object existed. */
export function lastStoredRevision(tables: Tables, history: number): Revision | undefined {
  return tables.get(newest.where('history', '=', history).where('location', 'is not', null));
}

/** Oldest first. */
export function revisionsOfObject(tables: Tables, history: number): Revision[] {
  return tables.all(revisions.where('history', '=', history).orderBy('id'));
}

export function revisionInVersion(tables: Tables, history: number, version: number): Revision | undefined {
  return tables.get(revisions.where((row) => row.and({ history, version })));
}

/** A page of what a version changed. */
export function revisionsOfVersion(
  tables: Tables,
  state: string,
  version: number,
  page: { after: number; limit: number },
): Revision[] {
  return tables.all(
    revisions
      .where((row) => row.and({ state, version }))
      .where('id', '>', page.after)
      .orderBy('id')
      .limit(page.limit),
  );
}

/** With `type`, only those whose address may be of that resource type. */
export function revisionsOfState(tables: Tables, state: string, type?: string): Revision[] {
  return tables.all(
    revisions
      .where('state', '=', state)
      .$if(type !== undefined, (all) => all.where('address', 'like', `%${type}.%`)),
  );
}

export interface RevisionPair {
  readonly before?: PlacedObject;
  readonly after?: PlacedObject;
}

export async function readRevisionPair(
  tables: Tables,
  ledger: Ledger,
  revision: Revision,
): Promise<RevisionPair> {
  const previous = revisionWithId(tables, revision.previous);
  return { before: await readRevision(ledger, previous), after: await readRevision(ledger, revision) };
}

/** For a subquery in another feature: the versions that did this to an object. */
export function versionsWhere(history: number, action: Revision['action']): Expression<{ version: number }> {
  return db
    .selectFrom('revisions')
    .select('version')
    .where((row) => row.and({ history, action }));
}

/** For a subquery in another feature: the log positions of the versions that changed what a target selects. */
export function positionsThatChanged(
  target: string,
  state: string | undefined,
): Expression<{ position: number }> {
  const selected = db
    .selectFrom('revisions')
    .select('position')
    .where(sql<boolean>`selects(${target}, address)`);
  return state === undefined ? selected : selected.where('state', '=', state);
}

/** The revisions that no later one follows, and that did not remove their object. Deposed objects are left out. */
const current = db
  .selectFrom('revisions as object')
  .where('object.deposed', '=', '')
  .where('object.action', '!=', 'removed')
  .where((row) =>
    row.not(
      row.exists(
        row
          .selectFrom('revisions')
          .select('id')
          .whereRef('history', '=', 'object.history')
          .whereRef('previous', '=', 'object.id'),
      ),
    ),
  );

/** A current object, with the versions that made it and that last changed it. */
export interface CurrentObject extends Pick<
  Revision,
  'id' | 'history' | 'address' | 'provider' | 'action' | 'version'
> {
  readonly firstVersion: number;
}

/** A page of what a state holds now, without opening it. Outputs are among them. */
export function currentObjects(
  tables: Tables,
  state: string,
  page: { after: number; limit: number },
): CurrentObject[] {
  return tables.all(
    current
      .where('object.state', '=', state)
      .innerJoin('revisions as first', 'first.id', 'object.history')
      .select([
        'object.id',
        'object.history',
        'object.address',
        'object.provider',
        'object.action',
        'object.version',
      ])
      .select('first.version as firstVersion')
      .where('object.id', '>', page.after)
      .orderBy('object.id')
      .limit(page.limit),
  );
}

/** Counts objects that a state holds now, without opening it: the tainted ones, or those at some addresses. */
export function countCurrentObjects(
  tables: Tables,
  state: string,
  which: 'tainted' | Expression<{ address: string }>,
): number {
  const query = current
    .where('object.state', '=', state)
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .where(which === 'tainted' ? sql<boolean>`tainted` : sql<boolean>`address IN ${which}`);
  return tables.get(query)?.count ?? 0;
}
