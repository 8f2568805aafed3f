import './search.css';
import type { ReactNode } from 'react';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { FilterInput } from '../../ui/filter-input.js';
import { NamedStates } from './named-states.js';
import { SearchResults } from './search-results.js';

export function SearchView(): ReactNode {
  const value = useView().text('value')?.trim() ?? '';
  return (
    <>
      <title>Search · tfledger</title>
      <div className="bar">
        <h1>Search</h1>
        <FilterInput name="value" label="Value" className="search-value" autoFocus={!value} />
      </div>
      {value && <NamedStates value={value} />}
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
