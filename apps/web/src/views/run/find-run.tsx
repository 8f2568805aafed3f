import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { NO_STATE, useLedger } from '../../data/use-ledger.js';
import { useView } from '../../navigation/use-view.js';
import { Loaded } from '../../ui/loaded.js';

/** Leads from a link that names a run, but not its state, to the run's page. */
export function FindRun({ id }: { id: string }): ReactNode {
  const { linkWith } = useView();
  const query = useLedger([NO_STATE, 'run', id], (client) => client.runs.get(id));
  return (
    <>
      <title>Run · tfledger</title>
      <Loaded query={query}>{({ state }) => <Redirect replace href={linkWith({ state })} />}</Loaded>
    </>
  );
}
