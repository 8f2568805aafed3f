import { useMutation } from '@tanstack/react-query';
import { ShieldCheck, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { mayEverywhere } from '#client';
import { useSession } from '../../session/context.js';
import { ErrorNotice } from '../../ui/error-notice.js';
import { counted } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';
import { ShortList } from '../../ui/short-list.js';

/** Verifying reads the whole store, so it runs only on a click. */
export function ChainCheck(): ReactNode {
  const { client, identity } = useSession();
  const {
    mutate,
    reset,
    data: report,
    error,
    isPending,
  } = useMutation({ mutationFn: () => client.audit.verify() });
  const close = (
    <button className="button icon" aria-label="Close" onClick={reset}>
      <X />
    </button>
  );
  return (
    <>
      <div className="bar">
        <h1>Audit log</h1>
        {mayEverywhere(identity, 'query') && (
          <button className="button push" disabled={isPending} onClick={() => mutate()}>
            <ShieldCheck /> {isPending ? 'Verifying…' : 'Verify the chain'}
          </button>
        )}
      </div>
      <div role="status">
        {report?.ok && (
          <div className="chain-outcome padded">
            <Notice tone="good" action={close}>
              <p>
                The chain verifies: {counted(report.events, 'event')} in {counted(report.streams, 'stream')}.
              </p>
              <p className="muted">
                That covers the stored log and its payloads. It does not cover the read models that these
                pages are drawn from, which <code>tfledger rebuild</code> makes again from the log. Only{' '}
                <code>tfledger verify --checkpoint</code> notices that the end of a stream is gone.
              </p>
            </Notice>
          </div>
        )}
      </div>
      {(error || report?.ok === false) && (
        <div className="chain-outcome padded stack" role="group" aria-label="Faults" tabIndex={0}>
          {error ? (
            <ErrorNotice error={error} />
          ) : (
            <Notice tone="bad" role="alert">
              The chain does not verify: the store was changed or damaged. Compare it with a backup.
            </Notice>
          )}
          <ShortList items={report?.faults ?? []}>
            {({ stream, revision, problem }) => (
              <>
                <code>{`${stream} at revision ${revision}`}</code> {problem}
              </>
            )}
          </ShortList>
        </div>
      )}
    </>
  );
}
