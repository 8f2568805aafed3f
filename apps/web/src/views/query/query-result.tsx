import type { ReactNode } from 'react';
import type { SqlQuery } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Age } from '../../ui/age.js';
import { Empty } from '../../ui/empty.js';
import { ErrorNotice } from '../../ui/error-notice.js';
import { counted } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';
import { UnreadStates } from '../../ui/unread-states.js';
import { Pager } from './pager.js';
import { MAX_CHARACTERS, MAX_ROWS } from './read-answer.js';
import { ResultTable } from './result-table.js';
import type { Asking } from './use-answer.js';
import { useCsv } from './use-csv.js';

const PAGE_ROWS = 100;

const BOUNDS = {
  'too-many-rows': counted(MAX_ROWS, 'row'),
  'too-much-text': `about ${counted(MAX_CHARACTERS, 'character')}`,
};

function progressOf({ answer: { rows, end }, error, isRunning }: Asking): string {
  const count = counted(rows.length, 'row');
  if (isRunning) return rows.length > 0 ? `Running… ${count} so far` : 'Running…';
  if (end) return end === 'whole' ? count : `The first ${count}`;
  return `${error ? 'Failed' : 'Cancelled'}${rows.length > 0 ? ` after ${count}` : ''}`;
}

/** The time is as the server got it. An age is named as one. */
function termsOf({ at, scope }: SqlQuery): string {
  const time = at
    ?.replace(/^(\d{4}-\d\d-\d\d)T([\d:]+)(\.\d+)?Z$/, '$1 $2 UTC')
    .replace(/^[\d.]+[a-z][\da-z.]*$/, '$& ago');
  return [time && `as of ${time}`, scope && `in ${scope}`].filter(Boolean).join(', ');
}

export function QueryResult({ query, asking }: { query: SqlQuery; asking: Asking }): ReactNode {
  const { number, replace } = useView();
  const csv = useCsv(query);
  const { answer, error, isRunning, answeredAt } = asking;
  const { columns, rows, end, unread } = answer;
  const pages = Math.ceil(rows.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(number('page') ?? 1, pages));
  return (
    <section className="pane query-result" aria-label="Result">
      <div className="bar">
        <strong role="status" aria-busy={isRunning && rows.length > 0}>
          {progressOf(asking)}
        </strong>
        <span className="muted wrap">{termsOf(query)}</span>
        {end && <Age verb="asked" time={new Date(answeredAt).toISOString()} />}
        <span className="push" />
        <Pager
          page={page}
          pages={pages}
          onChange={(next) => replace({ page: next > 1 ? next : undefined })}
        />
        {columns.length > 0 && csv.button}
      </div>
      <div className="result-notices padded stack" role="group" aria-label="Remarks" tabIndex={0}>
        {error && (
          <ErrorNotice
            error={error}
            title={rows.length > 0 ? 'These rows are only a part of the result.' : undefined}
          />
        )}
        {end && end !== 'whole' && (
          <Notice tone="warn">
            There are more rows: this page holds {BOUNDS[end]} at most. Narrow the query, or download the CSV,
            which has them all. Only a whole result says whether any state could not be read.
          </Notice>
        )}
        <UnreadStates unread={unread}>The result may lack the rows of these states:</UnreadStates>
        {csv.outcome}
      </div>
      {rows.length > 0 && (
        <ResultTable
          key={page}
          columns={columns}
          rows={rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)}
          time={query.at}
        />
      )}
      {rows.length === 0 && end && (
        <Empty title="No rows">
          The tables hold only what your token may see, and no secret matches anything.
        </Empty>
      )}
    </section>
  );
}
