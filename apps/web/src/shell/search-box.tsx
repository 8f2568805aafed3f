import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { linkTo } from '../navigation/links.js';
import { focusContent, SEARCH_BOX_ID } from './focus.js';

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
        // Left in a field, the next `/` would be typed into it.
        focusContent();
      }}
    >
      <input
        id={SEARCH_BOX_ID}
        aria-label="Search all history"
        placeholder="Search all history"
        autoComplete="off"
        spellCheck={false}
        value={value}
        onBlur={() => document.hasFocus() && setValue('')}
        onChange={(event) => setValue(event.target.value)}
      />
      <kbd>/</kbd>
    </form>
  );
}
