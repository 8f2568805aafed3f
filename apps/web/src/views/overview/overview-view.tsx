import './overview.css';
import { useRef, type ReactNode } from 'react';
import type { StateOverview } from '#client';
import { SILENCE_POLL_MS } from '../../data/queries.js';
import { statesNamed } from '../../data/state-names.js';
import { ANY_STATE, useLedger } from '../../data/use-ledger.js';
import { useKeptPlace } from '../../navigation/use-kept-place.js';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { FilterInput } from '../../ui/filter-input.js';
import { FilterSelect } from '../../ui/filter-select.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';
import { ConcernList } from './concern-list.js';
import { concernsOf } from './concerns.js';
import { FirstSteps } from './first-steps.js';
import { StateTable } from './state-table.js';

function groupingText(depth: string): string {
  return depth === '1' ? 'Group by prefix' : `Group by ${depth} levels`;
}

function States({ states, isFiltered }: { states: StateOverview[]; isFiltered: boolean }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  useKeptPlace('Overview', scroller);
  const kinds = concernsOf(states);
  const grouping = (
    <FilterSelect name="group" label="Grouping" none="No groups" options={['1', '2']} textOf={groupingText} />
  );
  return (
    <div ref={scroller} className="scroll overview">
      <div className="padded stack">
        <Section title="Needs attention" count={kinds.flat().length}>
          {kinds.length === 0 && (
            <Notice tone="good">Nothing needs attention{isFiltered && ' in the states that match'}.</Notice>
          )}
          {kinds.map((concerns) => (
            <ConcernList key={concerns[0]?.label} concerns={concerns} />
          ))}
        </Section>
        <Section title="States" count={states.length} aside={grouping}>
          <StateTable states={states} />
        </Section>
      </div>
    </div>
  );
}

export function OverviewView(): ReactNode {
  const query = useLedger([ANY_STATE, 'overview'], (client) => client.states.overview().all(), {
    pollMs: SILENCE_POLL_MS,
  });
  const name = useView().text('name') ?? '';
  const all = query.data ?? [];
  const states = statesNamed(all, name);
  const draw = (): ReactNode => {
    if (all.length === 0) return <FirstSteps />;
    if (states.length === 0) return <Empty title="No state has that in its name">Clear the filter.</Empty>;
    return <States key={name} states={states} isFiltered={states.length < all.length} />;
  };
  return (
    <>
      <title>Overview · tfledger</title>
      <div className="bar">
        <h1>Overview</h1>
        {all.length > 0 && <FilterInput name="name" label="Filter by name" />}
        <span className="muted" role="status">
          {name && query.data && `${states.length.toLocaleString('en')} of ${counted(all.length, 'state')}`}
        </span>
      </div>
      <Loaded query={query}>{draw}</Loaded>
    </>
  );
}
