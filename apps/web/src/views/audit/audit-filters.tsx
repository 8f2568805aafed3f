import type { ReactNode } from 'react';
import { useStates } from '../../data/queries.js';
import { useView } from '../../navigation/use-view.js';
import { FilterInput } from '../../ui/filter-input.js';
import { FilterSelect } from '../../ui/filter-select.js';
import { ZoneSelect } from '../../ui/zone-select.js';

/** Another filter gives another list, which need not have the event that was open. */
const AFRESH = { event: undefined, from: undefined };

export function AuditFilters({ zone, types }: { zone: string; types: readonly string[] }): ReactNode {
  const { replace } = useView();
  const states = useStates().data?.map(({ name }) => name) ?? [];
  // With its zone in the link, a time means the same to a colleague elsewhere.
  const time = { className: 'time', along: { ...AFRESH, zone } };
  return (
    <div className="bar audit-filters">
      <FilterSelect name="state" label="State" none="All states" options={states} along={AFRESH} />
      <FilterInput name="type" label="Event type" list="event-types" along={AFRESH} />
      <FilterInput name="actor" label="Actor" along={AFRESH} />
      <FilterInput name="address" label="Address" along={AFRESH} />
      <FilterInput name="run" label="Run" along={AFRESH} />
      <FilterInput name="since" label="Since" placeholder="Since, such as 2d" {...time} />
      <FilterInput name="until" label="Until" placeholder="Until a day or time" {...time} />
      <ZoneSelect zone={zone} onChange={(chosen) => replace({ ...AFRESH, zone: chosen })} />
      <datalist id="event-types">
        {[...new Set(types)].sort().map((type) => (
          <option key={type} value={type} />
        ))}
      </datalist>
    </div>
  );
}
