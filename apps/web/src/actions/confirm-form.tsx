import './actions.css';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { LedgerClient } from '#client';
import { useSession } from '../session/context.js';
import { ErrorNotice } from '../ui/error-notice.js';

interface Props<Result> {
  verb: string;
  act: (client: LedgerClient, fields: FormData) => Promise<Result>;
  onDone: (result: Result) => void;
  children: ReactNode;
}

/** For an action that has nothing to preview, and for which the log keeps no reason. */
export function ConfirmForm<Result>({ verb, act, onDone, children }: Props<Result>): ReactNode {
  const { client } = useSession();
  const queries = useQueryClient();
  const action = useMutation({
    mutationFn: (fields: FormData) => act(client, fields),
    onSuccess: (result) => {
      onDone(result);
      void queries.invalidateQueries();
    },
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        action.mutate(new FormData(event.currentTarget));
      }}
    >
      <div className="padded stack">{children}</div>
      <div className="confirmation padded stack">
        {action.error && <ErrorNotice error={action.error} />}
        <button className="button primary push" disabled={action.isPending}>
          {verb}
        </button>
      </div>
    </form>
  );
}
