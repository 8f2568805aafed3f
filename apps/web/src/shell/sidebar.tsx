import { Layers, LayoutGrid, Lock, LogOut, ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStates } from '../data/queries.js';
import { linkTo } from '../navigation/links.js';
import { useView } from '../navigation/use-view.js';
import { useSession } from '../session/context.js';
import { RowList } from '../ui/row-list.js';
import { Tab } from '../ui/tab.js';
import { Brand } from './brand.js';
import { SearchBox } from './search-box.js';
import { Shortcuts } from './shortcuts.js';
import { ThemeSwitch } from './theme-switch.js';

export function Sidebar(): ReactNode {
  const { identity, signOut } = useSession();
  const { view, text } = useView();
  const { data: states = [] } = useStates();
  return (
    <header className="sidebar">
      <Brand />
      <SearchBox />
      <nav aria-label="Main">
        <Tab href={linkTo('')} current={view === ''}>
          <LayoutGrid /> Overview
        </Tab>
        <Tab href={linkTo('audit')} current={view === 'audit'}>
          <ScrollText /> Audit log
        </Tab>
      </nav>
      <nav className="pane" aria-label="States">
        <div className="sidebar-heading">States</div>
        <RowList
          label="States"
          items={states}
          itemHeight={30}
          linkOf={({ name }) => linkTo('history', { state: name })}
          isCurrent={({ name }) => view !== 'audit' && name === text('state')}
        >
          {({ name, lock }) => (
            <>
              <Layers />
              <span className="clip" title={name}>
                {name}
              </span>
              {lock && <Lock className="push" role="img" aria-label="locked" />}
            </>
          )}
        </RowList>
      </nav>
      <div className="account">
        <span className="clip">
          {identity.actor}{' '}
          {identity.role !== identity.actor && <span className="muted">{identity.role}</span>}
        </span>
        <Shortcuts />
        <ThemeSwitch />
        <button className="button icon" aria-label="Sign out" title="Sign out" onClick={() => signOut()}>
          <LogOut />
        </button>
      </div>
    </header>
  );
}
