import { LayoutGrid, ListChecks, ScrollText, ShieldCheck, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { mayEverywhere } from '#client';
import { linkTo } from '../navigation/links.js';
import { useView } from '../navigation/use-view.js';
import { useSession } from '../session/context.js';
import { Tab } from '../ui/tab.js';
import { Account } from './account.js';
import { Brand } from './brand.js';
import { SearchBox } from './search-box.js';
import { StateList } from './state-list.js';

export function Sidebar(): ReactNode {
  const { view } = useView();
  const { identity } = useSession();
  return (
    <header className="sidebar">
      <Brand />
      <SearchBox />
      <nav aria-label="Main">
        <Tab href={linkTo('')} current={view === ''}>
          <LayoutGrid /> Overview
        </Tab>
        <Tab href={linkTo('query')} current={view === 'query'}>
          <SquareTerminal /> Query
        </Tab>
        <Tab href={linkTo('checks')} current={view === 'checks'}>
          <ListChecks /> Checks
        </Tab>
        {mayEverywhere(identity, 'query') && (
          <Tab href={linkTo('protections')} current={view === 'protections'}>
            <ShieldCheck /> Protections
          </Tab>
        )}
        <Tab href={linkTo('audit')} current={view === 'audit'}>
          <ScrollText /> Audit log
        </Tab>
      </nav>
      <StateList />
      <Account />
    </header>
  );
}
