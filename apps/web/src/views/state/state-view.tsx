import './state.css';
import type { ReactNode } from 'react';
import { useStateSummary } from '../../data/queries.js';
import { linkTo, type View } from '../../navigation/links.js';
import { useView } from '../../navigation/use-view.js';
import { Badge } from '../../ui/badge.js';
import { counted } from '../../ui/format.js';
import { Home } from '../../ui/home.js';
import { Loaded } from '../../ui/loaded.js';
import { Tab } from '../../ui/tab.js';
import { FindingsView } from '../findings/findings-view.js';
import { GraphView } from '../graph/graph-view.js';
import { HistoryView } from '../history/history-view.js';
import { ResourcesView } from '../resources/resources-view.js';
import { RunView } from '../run/run-view.js';
import { RunsView } from '../runs/runs-view.js';
import { AtVersion } from './at-version.js';
import { ProtectedBadge } from './protected-badge.js';
import { SetAside } from './set-aside.js';
import { StateNotices } from './state-notices.js';

const TABS: readonly (readonly [View, string])[] = [
  ['history', 'History'],
  ['resources', 'Resources'],
  ['graph', 'Graph'],
  ['runs', 'Runs'],
  ['findings', 'Findings'],
];

export function StateView({ name }: { name: string }): ReactNode {
  const { view, text } = useView();
  const summary = useStateSummary(name);
  const tab = view === 'run' ? 'runs' : view;
  const state = summary.data;
  return (
    <>
      <title>{`${name} · ${tab} · tfledger`}</title>
      <div className="state-heading flow">
        <h1 className="wrap">{name}</h1>
        {state?.objects !== undefined && <span className="muted">{counted(state.objects, 'object')}</span>}
        {state?.opaque && <Badge tone="warn">unreadable: {state.opaque}</Badge>}
        {state?.deleted && <Badge tone="bad">deleted</Badge>}
        <ProtectedBadge state={name} />
        {state && <Home state={state} />}
      </div>
      <nav className="tabs" aria-label="This state">
        {TABS.map(([target, label]) => (
          <Tab key={target} href={linkTo(target, { state: name, at: text('at') })} current={target === tab}>
            {label}
          </Tab>
        ))}
        <Tab href={linkTo('audit', { state: name })} current={false}>
          Log
        </Tab>
      </nav>
      <Loaded query={summary}>
        {(loaded) =>
          loaded.setAside ? (
            <SetAside name={name} {...loaded.setAside} />
          ) : (
            <>
              <StateNotices state={loaded} />
              {view === 'history' && <AtVersion state={name} view={HistoryView} showsOpaque />}
              {view === 'resources' && <AtVersion state={name} view={ResourcesView} />}
              {view === 'graph' && <AtVersion state={name} view={GraphView} />}
              {view === 'runs' && <RunsView state={name} />}
              {view === 'run' && <RunView key={text('id')} state={name} id={text('id') ?? ''} />}
              {view === 'findings' && <FindingsView state={loaded} />}
            </>
          )
        }
      </Loaded>
    </>
  );
}
