import type { ReactNode } from 'react';
import type { RunChange, RunDetail, RunPlan as Plan } from '#client';
import { usePaged } from '../../data/use-paged.js';
import { Empty } from '../../ui/empty.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { ObjectCard } from '../../ui/object-card.js';
import { VirtualList } from '../../ui/virtual-list.js';
import { cardOfChange, otherCards } from './plan-cards.js';
import { RunSummary } from './run-summary.js';

function nothingIn({ command, effects }: RunDetail, { errored }: Plan): ReactNode {
  if (errored) return <Empty title="The plan did not finish">What it would change is not known.</Empty>;
  const reach = effects?.targeted ? ' among its targets' : '';
  return command === 'drift-check' ? (
    <Empty title="No differences">No object{reach} differs from the state.</Empty>
  ) : (
    <Empty title="No changes">The plan changes no object or output{reach}, and invokes no action.</Empty>
  );
}

function PlanCards({ run, plan }: { run: RunDetail; plan: Plan }): ReactNode {
  const { query, loadMore } = usePaged([run.state, 'plan', run.id], (client) => client.runs.changes(run.id), {
    fixed: true,
  });
  const draw = (changes: RunChange[]): ReactNode => {
    const cards = [...changes.map(cardOfChange), ...otherCards(plan)];
    if (cards.length === 0) return nothingIn(run, plan);
    return (
      <>
        {plan.errored && <Notice tone="warn">The plan failed. This is only what the engine got to.</Notice>}
        <VirtualList label="Planned changes" items={cards} itemHeight={160} onEnd={loadMore}>
          {(card) => <ObjectCard {...card} />}
        </VirtualList>
      </>
    );
  };
  return <Loaded query={query}>{draw}</Loaded>;
}

export function RunPlan({ run }: { run: RunDetail }): ReactNode {
  return (
    <div className="split side-last">
      <div className="pane">
        {run.plan ? (
          <PlanCards run={run} plan={run.plan} />
        ) : (
          <Empty title="No plan was recorded">
            {run.status === 'running'
              ? 'It appears here once the engine has made one.'
              : 'The run ended before the engine made one.'}
          </Empty>
        )}
      </div>
      <RunSummary run={run} />
    </div>
  );
}
