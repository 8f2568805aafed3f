import type { ReactNode } from 'react';
import { FilterInput } from '../../ui/filter-input.js';
import { FilterSelect } from '../../ui/filter-select.js';
import { counted, inWords } from '../../ui/format.js';

const STATUSES = ['running', 'failed', 'in-doubt', 'retried', 'succeeded'];
const ORDERS: Readonly<Record<string, string>> = {
  start: 'By start',
  duration: 'Longest first',
  follow: 'Running first',
};

interface Props {
  /** The order when none is chosen. */
  usual: string;
  shown: number;
  total: number;
}

export function CallFilters({ usual, shown, total }: Props): ReactNode {
  const textOf = (order: string): string => ORDERS[order] ?? order;
  return (
    <div className="bar run-filters">
      <FilterInput name="address" label="Filter by address" />
      <FilterSelect name="status" label="Status" none="Any status" options={STATUSES} textOf={inWords} />
      <FilterSelect
        name="order"
        label="Order"
        none={textOf(usual)}
        options={Object.keys(ORDERS).filter((order) => order !== usual)}
        textOf={textOf}
      />
      <span className="muted fixed">
        {shown < total && `${shown.toLocaleString('en')} of `}
        {counted(total, 'row')}
      </span>
    </div>
  );
}
