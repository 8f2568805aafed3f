import './shell.css';
import type { ReactNode } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { useLiveUpdates } from '../data/use-live-updates.js';
import { useView } from '../navigation/use-view.js';
import { Empty } from '../ui/empty.js';
import { AccountView } from '../views/account/account-view.js';
import { AuditView } from '../views/audit/audit-view.js';
import { ChecksView } from '../views/checks/checks-view.js';
import { OverviewView } from '../views/overview/overview-view.js';
import { ProtectionsView } from '../views/protections/protections-view.js';
import { QueryView } from '../views/query/query-view.js';
import { FindRun } from '../views/run/find-run.js';
import { SearchView } from '../views/search/search-view.js';
import { StateView } from '../views/state/state-view.js';
import { CrashGuard } from './crash-guard.js';
import { CONTENT_ID } from './focus.js';
import { Sidebar } from './sidebar.js';
import { UnreadNotice } from './unread-notice.js';

/** These say beside each answer what it lacks, and why. */
const NAME_THEIR_UNREAD = ['/query', '/checks'];

export function Shell(): ReactNode {
  useLiveUpdates();
  const [path] = useLocation();
  const { text } = useView();
  const [state, id] = [text('state'), text('id')];
  return (
    <div className="shell">
      <a className="skip button" href={`#${CONTENT_ID}`}>
        Skip to content
      </a>
      <Sidebar />
      <main id={CONTENT_ID} className="pane" tabIndex={-1}>
        <UnreadNotice key={`${path} ${state}`} silent={NAME_THEIR_UNREAD.includes(path)} />
        <CrashGuard key={state} path={path}>
          <Switch>
            <Route path="/" component={OverviewView} />
            <Route path="/search" component={SearchView} />
            <Route path="/query" component={QueryView} />
            <Route path="/checks" component={ChecksView} />
            <Route path="/protections" component={ProtectionsView} />
            <Route path="/audit" component={AuditView} />
            <Route path="/account" component={AccountView} />
            {state && (
              <Route path={/^\/(history|resources|graph|runs|run|findings)$/}>
                <StateView name={state} />
              </Route>
            )}
            {id && (
              <Route path="/run">
                <FindRun id={id} />
              </Route>
            )}
            <Route>
              <title>Not found · tfledger</title>
              <Empty title="There is no such page">Check the link, or choose a state.</Empty>
            </Route>
          </Switch>
        </CrashGuard>
      </main>
    </div>
  );
}
