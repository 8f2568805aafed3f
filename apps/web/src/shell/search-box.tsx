import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { linkTo } from '../navigation/links.js';

export const SEARCH_BOX_ID = 'search';

export function SearchBox(): ReactNode {
  const [, navigate] = useLocation();
  const [value, setValue] = useState('');
  return (
    <form
      className="search-box"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        navigate(linkTo('search', { value: value.trim() }));
      }}
    >
      <input
        id={SEARCH_BOX_ID}
        aria-label="Search all history"
        placeholder="Search all history"
        autoComplete="off"
        spellCheck={false}
        value={value}
        onChange={(event) => setValue(event.target.value)}
      />
      <kbd>/</kbd>
    </form>
  );
}
