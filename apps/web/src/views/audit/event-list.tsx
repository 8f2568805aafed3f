import { useEffect, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { LogEvent } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { VirtualList } from '../../ui/virtual-list.js';
import { EventRow } from './event-row.js';

interface Props {
  events: readonly LogEvent[];
  zone: string;
  onEnd: () => void;
}

/** Opens at the event that the link names. If that is not among the newest, the list begins with it. */
export function EventList({ events, zone, onEnd }: Props): ReactNode {
  const { number, replace, linkWith } = useView();
  const [linked] = useState(() => {
    const event = number('event');
    return { event, index: events.findIndex(({ cursor }) => cursor === String(event)) };
  });
  const from = number('from');
  const isMissing = linked.event !== undefined && linked.index < 0;
  useEffect(() => {
    if (isMissing && from === undefined) replace({ from: linked.event });
  }, [isMissing, from, linked, replace]);

  return (
    <>
      {from !== undefined && (
        <p className="bar">
          {isMissing &&
            'The linked event is not here: it does not exist, or the filters or your token leave it out. '}
          Newer events are not listed.
          <Link href={linkWith({ event: undefined, from: undefined })}>Show the newest</Link>
        </p>
      )}
      {events.length === 0 ? (
        <Empty title="No events">Filters match whole names, and times are read in {zone}.</Empty>
      ) : (
        <VirtualList
          label="Events"
          items={events}
          itemHeight={33}
          ofRows
          startAt={linked.index}
          onEnd={onEnd}
        >
          {(event) => <EventRow key={event.cursor} event={event} zone={zone} />}
        </VirtualList>
      )}
    </>
  );
}
