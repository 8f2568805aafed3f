import type { StateLink } from '#contract';
import { isOutput, projectedHead, type StateProjection } from '#features/states';
import { remoteStateName, type StateReader } from '#redaction';
import { isKnownState, reachedBy } from '#store';
import { parseAddress, readEntry, type StateEntry } from '#terraform';
import { db, SCHEMA } from './tables.js';

export interface LinkRow extends Pick<StateLink, 'producer' | 'consumer' | 'address'> {
  /** The consumer's version that the link was seen in. */
  readonly version: number;
}

function isRemoteState(entry: StateEntry): boolean {
  return !isOutput(entry) && parseAddress(entry.address).type === 'terraform_remote_state';
}

export const linksProjection: StateProjection = {
  revision: 1,
  schema: SCHEMA,

  async onVersion({ state, version, after: file, changes }, { tables, breathe }) {
    for (const { before, after } of changes) {
      if (before && isRemoteState(before)) {
        const open = db
          .updateTable('links')
          .where((row) => row.and({ state, address: before.address, until: null }));
        tables.run(open.set({ until: version }).where('since', '<', version));
      }
      const producer = after && isRemoteState(after) && remoteStateName(readEntry(file, after).attributes);
      if (producer)
        tables.run(
          db.insertInto('links').values({ state, address: after.address, producer, since: version }),
        );
      await breathe();
    }
  },
};

/** What the state reads at `version`, and who reads it now, among the states that the caller may see. */
export function linkRows({ tables, caller, state }: StateReader, version: number): LinkRow[] {
  const rows = tables.all(
    db
      .selectFrom('links')
      .select(['producer', 'state as consumer', 'address', 'since', 'until'])
      .where((row) => row.or({ state, producer: state }))
      .where(reachedBy(caller))
      .where(reachedBy(caller, 'producer'))
      .orderBy('consumer')
      .orderBy('address'),
  );
  return rows.flatMap(({ since, until, ...link }) => {
    if (!isKnownState(tables, link.producer)) return [];
    if (link.consumer === state)
      return since <= version && version < (until ?? Infinity) ? [{ ...link, version }] : [];
    const { latest, deleted } = projectedHead(tables, link.consumer) ?? {};
    return until === null && latest && !latest.opaque && !deleted
      ? [{ ...link, version: latest.version }]
      : [];
  });
}
