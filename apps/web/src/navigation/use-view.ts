import { useMemo } from 'react';
import { useLocation } from 'wouter';
// The router's own useSearch decodes the query, which would then be decoded twice.
import { useSearch } from 'wouter/use-browser-location';
import { linkTo, type Parameters, type View } from './links.js';

interface CurrentView {
  readonly view: View;
  readonly query: URLSearchParams;
  readonly text: (name: string) => string | undefined;
  readonly number: (name: string) => number | undefined;
  /** A link to this view with some parameters changed. */
  readonly linkWith: (changes: Parameters) => string;
  /** For typing and dragging, which should not fill the browser's history. */
  readonly replace: (changes: Parameters) => void;
}

function changed(query: URLSearchParams, changes: Parameters): Parameters {
  return { ...Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)])), ...changes };
}

export function useView(): CurrentView {
  const [path, navigate] = useLocation();
  const search = useSearch();
  return useMemo(() => {
    const view = path.slice(1) as View;
    const query = new URLSearchParams(search);
    return {
      view,
      query,
      text: (name) => query.get(name) || undefined,
      number: (name) => (/^\d{1,15}$/.test(query.get(name) ?? '') ? Number(query.get(name)) : undefined),
      linkWith: (changes) => linkTo(view, changed(query, changes)),
      // A delayed call must not undo what was selected meanwhile.
      replace: (changes) =>
        navigate(linkTo(view, changed(new URLSearchParams(location.search), changes)), { replace: true }),
    };
  }, [path, search, navigate]);
}
