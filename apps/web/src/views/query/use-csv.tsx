import { useMutation } from '@tanstack/react-query';
import { Download, Square } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { SqlQuery } from '#client';
import { useSession } from '../../session/context.js';
import { ErrorNotice } from '../../ui/error-notice.js';
import { counted } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';
import { UnreadStates } from '../../ui/unread-states.js';
import { downloadCsv } from './download-csv.js';

/** The button that downloads a query's whole result, and what came of it. */
export function useCsv(query: SqlQuery): { button: ReactNode; outcome: ReactNode } {
  const { client } = useSession();
  const [rows, setRows] = useState(0);
  const stop = useRef<AbortController>(undefined);
  const { mutate, reset, data, error, isPending } = useMutation({
    mutationFn: () => {
      stop.current = new AbortController();
      setRows(0);
      return downloadCsv(client, query, { signal: stop.current.signal, onProgress: setRows });
    },
  });
  useEffect(() => () => stop.current?.abort(), []);
  const cancel = (): void => {
    reset();
    stop.current?.abort();
  };

  const button = (
    <button className="button" onClick={isPending ? cancel : () => mutate()}>
      {isPending ? <Square /> : <Download />}
      {isPending ? `Stop the download (${counted(rows, 'row')})` : 'Download CSV'}
    </button>
  );
  const outcome = (
    <>
      {error && (
        <ErrorNotice
          error={error}
          title={`The download failed after ${counted(rows, 'row')}, so no file was saved.`}
        />
      )}
      {data && !data.unread && (
        <Notice tone="good" role="status">
          The file has the whole result: {counted(data.rows, 'row')}.
        </Notice>
      )}
      {data && (
        <UnreadStates unread={data.unread}>
          The file has {counted(data.rows, 'row')}, and may lack those of these states:
        </UnreadStates>
      )}
    </>
  );
  return { button, outcome };
}
