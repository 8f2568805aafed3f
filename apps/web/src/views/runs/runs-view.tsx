import './runs.css';
import type { ReactNode } from 'react';
import type { RunSummary } from '#client';
import { SILENCE_POLL_MS } from '../../data/queries.js';
import { usePaged } from '../../data/use-paged.js';
import { runLink } from '../../navigation/links.js';
import { Actors } from '../../ui/actors.js';
import { Age } from '../../ui/age.js';
import { Commit } from '../../ui/commit.js';
import { Effects } from '../../ui/effects.js';
import { Empty } from '../../ui/empty.js';
import { counted, formatDuration, shortId } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { RowList } from '../../ui/row-list.js';
import { RunStatus } from '../../ui/run-status.js';

function verdictsInWords({ approved, rejected }: NonNullable<RunSummary['verdicts']>): string {
  return rejected.length > 0 ? 'rejected' : counted(approved.length, 'approval');
}

function row(run: RunSummary): ReactNode {
  return (
    <span className="run-row">
      <span>
        <RunStatus run={run} />
      </span>
      <span className="line">
        <strong className="fixed">{run.command}</strong>
        <code className="muted">{shortId(run.id)}</code>
        <span className="clip muted">
          {run.resumes && `resumes ${shortId(run.resumes)}`}
          {!run.recorded && 'not recorded'}
          {run.overridden && 'override'}
          {run.verdicts && verdictsInWords(run.verdicts)}
        </span>
      </span>
      <Effects effects={run.effects} />
      <Actors run={run} />
      <span className="line">
        <Commit commit={run.git?.commit} />
        <span className="clip muted">{run.git?.branch}</span>
      </span>
      <span className="muted">{run.durationMs !== undefined && formatDuration(run.durationMs)}</span>
      <Age time={run.startedAt} />
    </span>
  );
}

export function RunsView({ state }: { state: string }): ReactNode {
  const { query, loadMore } = usePaged([state, 'runs'], (client) => client.runs.list(state), {
    pollMs: SILENCE_POLL_MS,
  });
  return (
    <div className="pane ruled runs">
      <Loaded query={query}>
        {(runs) =>
          runs.length === 0 ? (
            <Empty title="No runs yet">
              Use <code>tfledger plan</code> and <code>tfledger apply</code> to record every provider call.
            </Empty>
          ) : (
            <RowList
              label="Runs"
              items={runs}
              itemHeight={39}
              linkOf={({ id }) => runLink(state, id)}
              onEnd={loadMore}
            >
              {row}
            </RowList>
          )
        }
      </Loaded>
    </div>
  );
}
