import { useMutation } from '@tanstack/react-query';
import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSession } from '../../session/context.js';
import { Badge } from '../../ui/badge.js';
import { ErrorNotice } from '../../ui/error-notice.js';
import { counted } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';
import { ShortList } from '../../ui/short-list.js';

/** Verifying reads the whole store, so it runs only on a click. */
export function ChainCheck(): ReactNode {
  const { client, identity } = useSession();
  const { mutate, data: report, error, isPending } = useMutation({ mutationFn: () => client.audit.verify() });
  return (
    <>
      <div className="bar">
        <h1>Audit log</h1>
        <span className="push" role="status">
          {report?.ok && (
            <Badge tone="good">
              The chain verifies: {counted(report.events, 'event')} in {counted(report.streams, 'stream')}
            </Badge>
          )}
        </span>
        {identity.scope === '*' && (
          <button className="button" disabled={isPending} onClick={() => mutate()}>
            <ShieldCheck /> {isPending ? 'Verifying…' : 'Verify the chain'}
          </button>
        )}
      </div>
      {(error || report?.ok === false) && (
        <div className="chain-faults padded stack" role="group" aria-label="Faults" tabIndex={0}>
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
