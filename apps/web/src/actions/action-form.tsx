import './actions.css';
import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useId, useState, type ReactNode } from 'react';
import type { LedgerClient } from '#client';
import { useSession } from '../session/context.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { Loaded } from '../ui/loaded.js';

interface Props<Preview> {
  verb: string | ((preview: Preview) => string);
  preview: (client: LedgerClient) => Promise<Preview>;
  /** Names what was previewed, so that the server refuses if anything has changed since. */
  act: (client: LedgerClient, preview: Preview, reason: string) => Promise<unknown>;
  onDone: () => void;
  children: (preview: Preview) => ReactNode;
}

export function ActionForm<Preview>({ verb, preview, act, onDone, children }: Props<Preview>): ReactNode {
  const { client } = useSession();
  const queries = useQueryClient();
  const [reason, setReason] = useState('');
  // A preview never refreshes by itself: what is confirmed must be what was read.
  const previewed = useQuery({
    queryKey: [useId()],
    queryFn: () => preview(client),
    staleTime: 'static',
    gcTime: 0,
  });
  const action = useMutation({
    mutationFn: (shown: Preview) => act(client, shown, reason.trim()),
    onSuccess: () => {
      onDone();
      void queries.invalidateQueries();
    },
  });
  const previewAgain = (): void => {
    action.reset();
    void previewed.refetch();
  };

  return (
    <Loaded query={previewed}>
      {(shown) => (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            action.mutate(shown);
          }}
        >
          <div className="preview padded stack" role="group" aria-label="Preview" tabIndex={0}>
            {children(shown)}
          </div>
          <div className="confirmation padded stack">
            {action.error && <ErrorNotice error={action.error} retry={previewAgain} />}
            <label className="field">
              Reason
              <input
                autoFocus
                placeholder="Kept in the log, with your name"
                maxLength={1000}
                value={reason}
                onChange={(event) => setReason(event.target.value)}
              />
            </label>
            <button
              className="button primary push"
              disabled={reason.trim() === '' || action.isPending || previewed.isFetching}
            >
              {typeof verb === 'string' ? verb : verb(shown)}
            </button>
          </div>
        </form>
      )}
    </Loaded>
  );
}
