import type { StateLink } from '#contract';
import { reaches } from '#core';
import { isOutput, projectedHead, type StateProjection } from '#features/states';
import {
  locationIn,
  sourcesOfRemoteState,
  sourcesOfStates,
  statesOfSource,
  type StateReader,
} from '#redaction';
import { isAmong, isKnownState, reachedBy, type Tables } from '#store';
import { isWorkspaceLocation, parseAddress, readEntry, workspaceLocation, type StateEntry } from '#terraform';
import { db, SCHEMA } from './tables.js';

export interface LinkRow extends Pick<StateLink, 'producer' | 'consumer' | 'address' | 'location' | 'via'> {
  /** The consumer's version that the link was seen in. */
  readonly version: number;
}

function isRemoteState(entry: StateEntry): boolean {
  return !isOutput(entry) && parseAddress(entry.address).type === 'terraform_remote_state';
}

export const linksProjection: StateProjection = {
  revision: 3,
  schema: SCHEMA,

  async onVersion({ state, version, after: file, changes }, { tables, breathe }) {
    for (const { before, after } of changes) {
      if (before && isRemoteState(before)) {
        const open = db
          .updateTable('links')
          .where((row) => row.and({ state, address: before.address, until: null }));
        tables.run(open.set({ until: version }).where('since', '<', version));
      }
      if (after && isRemoteState(after)) {
        for (const source of sourcesOfRemoteState(readEntry(file, after).attributes))
          tables.run(
            db.insertInto('links').values({ state, address: after.address, source, since: version }),
          );
      }
      await breathe();
    }
  },
};

/** The state that has a source's history now. */
function producerOf(tables: Tables, source: string): string | undefined {
  const location = locationIn(source);
  if (location === undefined) return isKnownState(tables, source) ? source : undefined;
  const states = statesOfSource(tables, source);
  const hasIt = (state: string): boolean => {
    const { mirror, migratedFrom, workspace } = projectedHead(tables, state) ?? {};
    return [(mirror ?? migratedFrom)?.location, workspace && workspaceLocation(workspace)].includes(location);
  };
  return states.find(hasIt) ?? (isWorkspaceLocation(location) ? undefined : states.at(-1));
}

/** What the state reads at `version`, and who reads it now, among the states that the caller may see. */
export function linkRows({ tables, caller, state }: StateReader, version: number): LinkRow[] {
  const rows = tables.all(
    db
      .selectFrom('links')
      .select(['source', 'state as consumer', 'address', 'since', 'until', 'via'])
      .where((row) => row.or([row('state', '=', state), isAmong('source', sourcesOfStates(tables, [state]))]))
      .where(reachedBy(caller))
      .orderBy('consumer')
      .orderBy('address'),
  );
  // Another http server's address may look like one of ours, and then only its location counts.
  const nameOf = ({ consumer, address, since, until }: (typeof rows)[number]): string =>
    `${consumer} ${address} ${since} ${until}`;
  const located = new Set(
    rows.filter(({ source }) => locationIn(source) && producerOf(tables, source)).map(nameOf),
  );
  return rows.flatMap((row) => {
    const { source, consumer, address, since, until } = row;
    const [producer, location] = [producerOf(tables, source), locationIn(source)];
    if (producer === undefined || !reaches(caller, producer)) return [];
    if (![producer, consumer].includes(state) || (!location && located.has(nameOf(row)))) return [];
    const outside = location && !isWorkspaceLocation(location) ? location : undefined;
    const link = { producer, consumer, address, location: outside, via: row.via ?? undefined };
    if (link.consumer === state)
      return since <= version && version < (until ?? Infinity) ? [{ ...link, version }] : [];
    const { latest, deleted } = projectedHead(tables, link.consumer) ?? {};
    return until === null && latest && !latest.opaque && !deleted
      ? [{ ...link, version: latest.version }]
      : [];
  });
}
