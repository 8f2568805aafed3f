import { useMemo, type ReactNode } from 'react';
import type { ObjectIdentity } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { FilterInput } from '../../ui/filter-input.js';
import { FilterSelect } from '../../ui/filter-select.js';
import { providerName } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Name } from '../../ui/name.js';
import { RowList } from '../../ui/row-list.js';
import { Marks } from '../findings/marks.js';
import { useMarks } from '../findings/use-marks.js';
import { useObjects, type ListedObject } from './use-objects.js';

interface Props {
  state: string;
  version: number;
  isLatest: boolean;
  selected?: ObjectIdentity;
}

function matching(rows: readonly ListedObject[], filter = '', provider?: string): ListedObject[] {
  const words = filter.toLowerCase().split(/\s+/);
  return rows.filter(
    (row) =>
      words.every((word) => row.address.toLowerCase().includes(word)) &&
      (provider === undefined || providerName(row.provider ?? '') === provider),
  );
}

export function ResourceList({ state, version, isLatest, selected }: Props): ReactNode {
  const { text, linkWith } = useView();
  const [filter, provider] = [text('filter'), text('provider')];
  const marksOf = useMarks(state, isLatest);
  const query = useObjects(state, version);
  const all = query.data;
  const rows = useMemo(() => matching(all ?? [], filter, provider), [all, filter, provider]);
  const providers = useMemo(
    () => [...new Set(all?.map((row) => row.provider ?? ''))].map(providerName),
    [all],
  );

  const list = (
    <RowList
      label="Resources"
      items={rows}
      itemHeight={32}
      linkOf={({ address, deposed }) => linkWith({ address, deposed })}
      isCurrent={({ address, deposed }) => address === selected?.address && deposed === selected.deposed}
    >
      {(row) => (
        <>
          <Name>{row.address}</Name>
          <Marks marks={marksOf(row)} />
        </>
      )}
    </RowList>
  );
  const none = (
    <Empty title="No resources">
      {all?.length ? 'Loosen the filters.' : 'This version is empty. Move the slider to see another.'}
    </Empty>
  );
  return (
    <div className="pane">
      <div className="bar resource-filters">
        <FilterInput name="filter" label="Filter by address" />
        <FilterSelect name="provider" label="Provider" none="All providers" options={providers} />
      </div>
      <Loaded query={query}>{() => (rows.length > 0 ? list : none)}</Loaded>
    </div>
  );
}
