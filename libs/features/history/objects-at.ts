import { sql } from 'kysely';
import { isOutput, readPlaced, type PlacedObject, type Placement } from '#features/states';
import {
  breathing,
  decodePieces,
  fromJson,
  isAmong,
  precompiled,
  readPieces,
  type Json,
  type Ledger,
  type Tables,
} from '#store';
import { resourceTypeOf } from '#terraform';
import { db } from './tables.js';

const ROWS_AT_ONCE = 2000;
const OBJECTS_AT_ONCE = 500;

/** An object or output of a version, and the revision that has its bytes. */
export interface LocatedObject extends Placement {
  readonly revision: number;
}

type Version = { state: string; version: number };

const edgeOf = (direction: 'asc' | 'desc'): ReturnType<typeof precompiled<Version, { id: number }>> =>
  precompiled(({ state, version }: Version) =>
    db
      .selectFrom('revisions')
      .select('id')
      .where('state', '=', state)
      .where('version', '<=', version)
      .orderBy('version', direction)
      .orderBy('id', direction)
      .limit(1),
  );
const [firstId, lastId] = [edgeOf('asc'), edgeOf('desc')];

type Row = [
  id: number,
  previous: number | null,
  action: string,
  address: string,
  deposed: string,
  tainted: number,
  provider: string,
];

/** A state's ids follow one another, and are its alone. One text crosses from SQLite much sooner than many rows. */
const between = precompiled(({ from, to, part }: { from: number; to: number; part: string }) =>
  db
    .selectFrom('revisions')
    .select(
      sql<
        Json<Row[]>
      >`json_group_array(json_array(id, previous, action, address, deposed, tainted, provider))`.as('rows'),
    )
    .where('id', '>=', from)
    .where('id', '<=', to)
    // Only a move can take an object to an address without that part.
    .where(sql<boolean>`(instr(address, ${part}) OR action = 'moved')`),
);

/** What a version has, without opening it. With `types`, only the objects of those. */
export async function objectsAt(
  tables: Tables,
  state: string,
  version: number,
  types?: readonly string[],
): Promise<LocatedObject[]> {
  const part = types?.length === 1 ? `${types[0]}.` : '.';
  const [first = 1, last = 0] = [firstId, lastId].map((edge) => tables.get(edge({ state, version }))?.id);
  const [live, breathe] = [new Map<number | null, LocatedObject>(), breathing()];
  for (let from = first; from <= last; from += ROWS_AT_ONCE) {
    const rows = tables
      .column(between({ from, part, to: Math.min(last, from + ROWS_AT_ONCE - 1) }))
      .flatMap(fromJson);
    for (const [id, previous, action, address, deposed, tainted, provider] of rows.sort(
      ([a], [b]) => a - b,
    )) {
      live.delete(previous);
      if (action !== 'removed')
        live.set(id, {
          revision: id,
          address,
          deposed: deposed || undefined,
          tainted: tainted === 1,
          provider,
        });
    }
    await breathe();
  }
  const isWanted = (object: Placement): boolean =>
    !types || (!isOutput(object) && types.includes(resourceTypeOf(object.address)));
  return [...live.values()].filter(isWanted);
}

/** Reads only the packs that hold these objects of one state, and gives them in the same order. */
export async function* readObjects(
  tables: Tables,
  { vaults }: Ledger,
  objects: readonly LocatedObject[],
): AsyncGenerator<PlacedObject> {
  for (let start = 0; start < objects.length; start += OBJECTS_AT_ONCE) {
    const some = objects.slice(start, start + OBJECTS_AT_ONCE);
    const ids = some.map(({ revision }) => revision);
    const rows = tables.all(
      db.selectFrom('revisions').select(['id', 'format', 'key', 'location']).where(isAmong('id', ids)),
    );
    const byId = new Map(
      rows.map((row) => [row.id, { ...row, pieces: row.location ? decodePieces(row.location) : [] }]),
    );
    const vault = await vaults.forReading(rows[0]?.key ?? '');
    const bytes = await readPieces(
      vault,
      ids.flatMap((id) => byId.get(id)?.pieces ?? []),
    );
    let end = 0;
    for (const object of some) {
      const { pieces = [], format = 4 } = byId.get(object.revision) ?? {};
      const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
      yield readPlaced(bytes.subarray(end, (end += length)), object, format);
    }
  }
}
