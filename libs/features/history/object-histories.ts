import { sql, type SelectQueryBuilder } from 'kysely';
import { selectObjects, selector, type Placement } from '#features/states';
import type { StateReader } from '#redaction';
import { precompiled, type Tables } from '#store';
import { parseTarget, printAddress, type Target } from '#terraform';
import { placementOf, type Revision } from './revision.js';
import { db } from './tables.js';

/** Left to itself, SQLite would take the index by version, and read a whole state's revisions. */
const byAddress = db.selectFrom(
  sql<Revision>`(SELECT * FROM revisions INDEXED BY revisions_by_address)`.as('revisions'),
);

type Place = Pick<Revision, 'state' | 'address' | 'deposed' | 'version'>;

const upToVersion = ({
  state,
  address,
  deposed,
  version,
}: Place): SelectQueryBuilder<{ revisions: Revision }, 'revisions', Revision> =>
  byAddress
    .selectAll()
    .where('state', '=', state)
    .where('address', '=', address)
    .where('deposed', '=', deposed)
    .where('version', '<=', version)
    .orderBy('id', 'desc')
    .limit(1);

const lastAt = precompiled(upToVersion);
const lastRemovalAt = precompiled((place: Place) => upToVersion(place).where('action', '=', 'removed'));

/** The last revision at an address, up to a version. */
export function lastRevisionAt(tables: Tables, place: Place): Revision | undefined {
  return tables.get(lastAt(place));
}

/** Whether any version up to this one had an object in a module, or in an instance of it. */
export function hasHadModule(tables: Tables, state: string, module: string, upTo: number): boolean {
  const first = byAddress.select('id').where('state', '=', state).where('version', '<=', upTo).limit(1);
  return [`${module}.`, `${module}[`].some((prefix) =>
    tables.get(first.where('address', '>', prefix).where('address', '<', `${prefix}\u{10FFFF}`)),
  );
}

/** The history of the current object at an address in a version; or, with `removed`, of the last one removed there. */
export function historyAt(
  tables: Tables,
  state: string,
  address: string,
  version: number,
  removed = false,
): number | undefined {
  const last = tables.get((removed ? lastRemovalAt : lastAt)({ state, address, deposed: '', version }));
  return removed || last?.action !== 'removed' ? last?.history : undefined;
}

/** What every address that the target selects begins with, so that the index can narrow the search. */
function addressPrefix({ module, resource }: Target): string {
  const steps = module.flatMap(({ name, key }) => (typeof key === 'symbol' ? [] : [{ name, key }]));
  return resource && steps.length === module.length
    ? printAddress({ ...resource, module: steps, key: undefined })
    : '';
}

/** The last object that stood at each address, up to a version. */
function lastObjects(
  tables: Tables,
  state: string,
  prefix: string,
  upTo: number,
): (Placement & { history: number })[] {
  const revisions = tables.all(
    db
      .selectFrom('revisions')
      .select(({ fn }) => fn.max('id').as('last'))
      .selectAll()
      .where('state', '=', state)
      .where('address', '>=', prefix)
      .where('address', '<', `${prefix}\u{10FFFF}`)
      .where('version', '<=', upTo)
      .groupBy(['address', 'deposed']),
  );
  return revisions.map((revision) => ({ ...placementOf(revision), history: revision.history }));
}

/** The histories of the objects that a target selects. Deposed ones repeat their successor's, so they must be asked for. */
export function historiesOf(
  { tables, state }: StateReader,
  address: string,
  upTo = Number.MAX_SAFE_INTEGER,
): number[] {
  const near = lastObjects(tables, state, addressPrefix(parseTarget(address)), upTo).filter(
    selector([address]),
  );
  const selected = near.length > 0 ? near : selectObjects(lastObjects(tables, state, '', upTo), [address]);
  const current = selected.filter(({ deposed }) => deposed === undefined);
  return (current.length > 0 ? current : selected).map(({ history }) => history);
}
