import './audit.css';
import type { ReactNode } from 'react';
import type { LogQuery } from '#client';
import { ANY_STATE } from '../../data/use-ledger.js';
import { usePaged } from '../../data/use-paged.js';
import { useView } from '../../navigation/use-view.js';
import { Loaded } from '../../ui/loaded.js';
import { boundIn, isZone, READERS_ZONE } from '../../ui/zones.js';
import { AuditFilters } from './audit-filters.js';
import { ChainCheck } from './chain-check.js';
import { EventList } from './event-list.js';

export function AuditView(): ReactNode {
  const { text, number } = useView();
  const [asked, since, until, from] = [text('zone'), text('since'), text('until'), number('from')];
  const zone = asked && isZone(asked) ? asked : READERS_ZONE;
  const filters: LogQuery = {
    state: text('state'),
    run: text('run'),
    actor: text('actor'),
    address: text('address'),
    type: text('type')?.split(/[\s,]+/),
    since: since && boundIn(zone, 'since', since),
    until: until && boundIn(zone, 'until', until),
  };
  const key = [ANY_STATE, 'log', filters, from] as const;
  const { query, loadMore } = usePaged(key, (client) => client.audit.log({ ...filters, newestFirst: true }), {
    // A cursor is an event's position, and the list runs backwards.
    after: from === undefined ? undefined : String(from + 1),
  });
  return (
    <>
      <title>Audit log · tfledger</title>
      <ChainCheck />
      <AuditFilters zone={zone} types={query.data?.map(({ type }) => type) ?? []} />
      <Loaded query={query}>
        {(events) => <EventList key={JSON.stringify(key)} events={events} zone={zone} onEnd={loadMore} />}
      </Loaded>
    </>
  );
}
