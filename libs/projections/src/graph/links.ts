import type { StateLink } from '#contract';
import { parseAddress, readEntry, type ReadableState, type StateEntry } from '#terraform';
import type { Projection } from '../engine/projection.js';
import type { Sql } from '../engine/sql.js';
import { isOutput } from '../objects/entries.js';
import type { StateRequest } from '../read-models.js';
import { remoteStateName } from '../redaction/projection.js';

export interface LinkRow extends Pick<StateLink, 'producer' | 'consumer' | 'address'> {
  /** The consumer's version that the link was seen in. */
  readonly version: number;
}

function producerOf(state: ReadableState, entry: StateEntry): string | undefined {
  const isRemoteState = !isOutput(entry) && parseAddress(entry.address).type === 'terraform_remote_state';
  return isRemoteState ? remoteStateName(readEntry(state, entry).attributes) : undefined;
}

/** Each link, with the versions of its consumer that have it: from `since`, and before `until`. */
export const linksProjection: Projection = {
  revision: 1,
  schema: `
    CREATE TABLE links (
      state TEXT NOT NULL, address TEXT NOT NULL, producer TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER
    );
    CREATE INDEX links_by_consumer ON links (state, address);
    CREATE INDEX links_by_producer ON links (producer);
  `,

  async onVersion({ state, version, after, changes }, { sql, breathe }) {
    for (const change of changes) {
      if (change.before?.address.includes('terraform_remote_state')) {
        sql.run(
          'UPDATE links SET until = @version WHERE state = @state AND address = @address AND until IS NULL AND since < @version',
          { version, state, address: change.before.address },
        );
      }
      const producer = change.after && producerOf(after, change.after);
      if (producer)
        sql.run(
          'INSERT INTO links VALUES (?, ?, ?, ?, NULL)',
          state,
          change.after?.address,
          producer,
          version,
        );
      await breathe();
    }
  },
};

/** What the state reads at `version`, and who reads it now, among the states that the caller may see. */
export function linkRows(sql: Sql, { caller, state }: StateRequest, version: number): LinkRow[] {
  return sql.all<LinkRow>(
    `SELECT producer, links.state AS consumer, address,
       iif(links.state = @state, @version, head ->> '$.latest.version') AS version
     FROM links JOIN states ON states.state = links.state
     WHERE in_scope(@scope, links.state) AND in_scope(@scope, producer) AND producer IN (SELECT state FROM states)
       AND (links.state = @state AND since <= @version AND coalesce(until > @version, TRUE)
         OR producer = @state AND links.state != @state AND until IS NULL
           AND head -> '$.deleted' IS NULL AND head -> '$.latest.opaque' IS NULL)
     ORDER BY consumer, address`,
    { state, version, scope: caller.scope },
  );
}
