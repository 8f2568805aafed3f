import type { ReactNode } from 'react';
import type { RunChange, RunDetail } from '#client';
import { usePaged } from '../../data/use-paged.js';
import { Empty } from '../../ui/empty.js';
import { inWords, objectName } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { ObjectCard } from '../../ui/object-card.js';
import { VirtualList } from '../../ui/virtual-list.js';
import { RunSummary } from './run-summary.js';

function remarkOn({ action, reason, replacePaths, movedFrom, importing }: RunChange): string {
  const remarks = [
    inWords(reason ?? action),
    replacePaths.length > 0 && `forced by ${replacePaths.join(', ')}`,
    movedFrom && `moved from ${movedFrom}`,
    importing && 'imported',
  ];
  return remarks.filter(Boolean).join(' · ');
}

export function RunPlan({ run }: { run: RunDetail }): ReactNode {
  const planned = run.plan !== undefined;
  const { query, loadMore } = usePaged(
    [run.state, 'plan', run.id, planned],
    (client) => client.runs.changes(run.id),
    {
      fixed: true,
    },
  );
  const draw = (changes: RunChange[]): ReactNode =>
    changes.length === 0 ? (
      <Empty title="No changes">The plan leaves every object as it is.</Empty>
    ) : (
      <VirtualList label="Planned changes" items={changes} itemHeight={160} onEnd={loadMore}>
        {(change) => (
          <ObjectCard
            action={change.action}
            name={objectName(change)}
            remark={remarkOn(change)}
            changes={change.fields}
            unknown={change.unknown}
          />
        )}
      </VirtualList>
    );
  return (
    <div className="split side-last">
      <div className="pane">
        {planned ? (
          <Loaded query={query}>{draw}</Loaded>
        ) : (
          <Empty title="No plan was recorded">It appears here once the engine has made one.</Empty>
        )}
      </div>
      <RunSummary run={run} />
    </div>
  );
}
