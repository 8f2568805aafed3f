import './audit.css';
import type { ReactNode } from 'react';
import type { LogQuery } from '#client';
import { useStates } from '../../data/queries.js';
import { ANY_STATE } from '../../data/use-ledger.js';
import { usePaged } from '../../data/use-paged.js';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { FilterInput } from '../../ui/filter-input.js';
import { FilterSelect } from '../../ui/filter-select.js';
import { Loaded } from '../../ui/loaded.js';
import { VirtualList } from '../../ui/virtual-list.js';
import { ChainCheck } from './chain-check.js';
import { EventRow } from './event-row.js';

export function AuditView(): ReactNode {
  const { text } = useView();
  const filters: LogQuery = {
    state: text('state'),
    run: text('run'),
    actor: text('actor'),
    address: text('address'),
    type: text('type')?.split(/[\s,]+/),
    since: text('since'),
    until: text('until'),
  };
  const { query, loadMore } = usePaged([ANY_STATE, 'log', filters], (client) =>
    client.audit.log({ ...filters, newestFirst: true }),
  );
  const states = useStates().data?.map(({ name }) => name) ?? [];
  return (
    <>
      <title>Audit log · tfledger</title>
      <ChainCheck />
      <div className="bar audit-filters">
        <FilterSelect name="state" label="State" none="All states" options={states} />
        <FilterInput name="type" label="Event type" list="event-types" />
        <FilterInput name="actor" label="Actor" />
        <FilterInput name="address" label="Address" />
        <FilterInput name="run" label="Run" />
        <FilterInput name="since" label="Since" placeholder="Since, such as 2d" />
        <FilterInput name="until" label="Until" />
        <datalist id="event-types">
          {[...new Set(query.data?.map(({ type }) => type))].sort().map((type) => (
            <option key={type} value={type} />
          ))}
        </datalist>
      </div>
      <Loaded query={query}>
        {(events) =>
          events.length === 0 ? (
            <Empty title="No events">Filters match whole names. Clear one, or write a state.</Empty>
          ) : (
            <VirtualList label="Events" items={events} itemHeight={33} onEnd={loadMore}>
              {(event) => <EventRow key={event.cursor} event={event} />}
            </VirtualList>
          )
        }
      </Loaded>
    </>
  );
}
