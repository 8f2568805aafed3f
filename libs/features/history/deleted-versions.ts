import { isStateEvent } from '#features/states';
import { queryBuilder, type Projection, type Tables } from '#store';

const db = queryBuilder<{ deleted_versions: { state: string; version: number; time: string } }>();

/** A state's head tells only whether it is deleted now, and a question about the past needs to know when. */
export const deletedVersionsProjection: Projection = {
  revision: 1,
  schema: `CREATE TABLE deleted_versions (
    state TEXT NOT NULL, version INTEGER NOT NULL, time TEXT NOT NULL, PRIMARY KEY (state, version)
  ) WITHOUT ROWID;`,

  onEvent({ event }, { tables }) {
    if (event.state === undefined || !isStateEvent(event) || event.type !== 'StateDeleted') return;
    const { version, copy } = event.data;
    const time = copy?.listed?.time ?? event.time;
    tables.run(db.insertInto('deleted_versions').orIgnore().values({ state: event.state, version, time }));
  },
};

/** When the state was deleted, if that happened while this was its newest version. */
export function deletionTime(tables: Tables, state: string, version: number): string | undefined {
  return tables.get(
    db
      .selectFrom('deleted_versions')
      .select('time')
      .where((row) => row.and({ state, version })),
  )?.time;
}
