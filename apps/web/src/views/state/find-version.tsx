import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import type { LedgerClient } from '#client';
import { useLedger } from '../../data/use-ledger.js';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { Loaded } from '../../ui/loaded.js';

/** The server is asked, since an imported version's own time need not be when it became the newest. */
async function versionAt(client: LedgerClient, state: string, at: string): Promise<number | null> {
  const sql = `SELECT max(version) AS version FROM versions WHERE state = '${state.replaceAll("'", "''")}'`;
  const { rows, unread } = await client.query.run({ sql, at, scope: state });
  const version = rows[0]?.version;
  if (typeof version === 'number') return version;
  if (unread) throw new Error(`${state} cannot be read: ${unread.reasons.join(' ')}`);
  return null;
}

/** Leads from a link with a time to the same view of the version that was the newest then. */
export function FindVersion({ state, time }: { state: string; time: string }): ReactNode {
  const { linkWith } = useView();
  const query = useLedger([state, 'version-at', time], (client) => versionAt(client, state, time));
  return (
    <Loaded query={query}>
      {(at) =>
        at === null ? (
          <Empty title="It had no version at that time">Choose History to see its versions.</Empty>
        ) : (
          <Redirect replace href={linkWith({ time: undefined, at })} />
        )
      }
    </Loaded>
  );
}
