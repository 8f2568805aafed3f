import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useStates } from '../../data/queries.js';
import { linkTo } from '../../navigation/links.js';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { FilterInput } from '../../ui/filter-input.js';
import { SearchResults } from './search-results.js';

const SHOWN_STATES = 10;

export function SearchView(): ReactNode {
  const value = useView().text('value')?.trim() ?? '';
  const named =
    useStates().data?.filter(({ name }) => value && name.toLowerCase().includes(value.toLowerCase())) ?? [];
  return (
    <>
      <title>Search · tfledger</title>
      <div className="bar">
        <h1>Search</h1>
        <FilterInput name="value" label="Value" size={60} autoFocus />
      </div>
      {named.length > 0 && (
        <div className="bar">
          <span className="muted">States</span>
          {named.slice(0, SHOWN_STATES).map(({ name }) => (
            <Link key={name} className="button" href={linkTo('history', { state: name })}>
              {name}
            </Link>
          ))}
        </div>
      )}
      {value ? (
        <SearchResults value={value} />
      ) : (
        <Empty title="Find where a value is, or ever was">
          Type an id, an IP address, a name or a state's name.
        </Empty>
      )}
    </>
  );
}
