import type { ReactNode } from 'react';
import { ErrorNotice } from './error-notice.js';

interface Props<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** The loading and error states of a query. An answer that could not be refreshed stays, under the error. */
export function Loaded<Data>({ query, children }: Props<Data>): ReactNode {
  const { data, error } = query;
  if (data === undefined && !error) {
    return (
      <div className="empty loading muted" role="status">
        Loading…
      </div>
    );
  }
  return (
    <>
      {error && (
        <div className="padded">
          <ErrorNotice error={error} retry={() => void query.refetch()} />
        </div>
      )}
      {data !== undefined && children(data)}
    </>
  );
}
