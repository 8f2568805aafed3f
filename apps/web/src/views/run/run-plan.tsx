import type { ReactNode } from 'react';
import type { RunDetail, RunPlan as Plan } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { FilterInput } from '../../ui/filter-input.js';
import { FilterSelect } from '../../ui/filter-select.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { VirtualList } from '../../ui/virtual-list.js';
import { PlanCard } from './plan-card.js';
import type { PlanCard as Card } from './plan-cards.js';
import { RunSummary } from './run-summary.js';
import { usePlanCards } from './use-plan-cards.js';

function failureOf({ status, diagnostics }: RunDetail): string {
  const error = diagnostics.find(({ severity }) => severity === 'error');
  if (status === 'cancelled') return 'The plan was stopped';
  return error ? `The plan failed: ${error.summary}` : 'The plan failed';
}

function nothingIn(run: RunDetail, { errored, partial }: Plan): ReactNode {
  if (errored) return <Empty title={failureOf(run)}>What it would change is not known.</Empty>;
  const reach = run.effects?.targeted ? ' among its targets' : '';
  return run.command === 'drift-check' ? (
    <Empty title="No differences">No object{reach} differs from the state.</Empty>
  ) : (
    <Empty title="No changes">
      The plan changes no object or output{reach}, and invokes no action.
      {partial && ` It did not read ${counted(partial.unread, 'object')}.`}
    </Empty>
  );
}

function PlanCards({ run, plan }: { run: RunDetail; plan: Plan }): ReactNode {
  const { text } = useView();
  const { query, isComplete } = usePlanCards(run, plan);
  const [address, action] = [text('address')?.trim().toLowerCase() ?? '', text('action')];
  const draw = (cards: Card[]): ReactNode => {
    if (cards.length === 0) return nothingIn(run, plan);
    const shown = cards.filter(
      ({ name, kinds }) => name.toLowerCase().includes(address) && (!action || kinds.includes(action)),
    );
    return (
      <>
        <div className="bar run-filters">
          <FilterInput name="address" label="Filter by address" />
          <FilterSelect
            name="action"
            label="Action"
            none="Any action"
            options={cards.flatMap(({ kinds }) => kinds)}
          />
          <span className="muted fixed">
            {shown.length < cards.length && `${shown.length.toLocaleString('en')} of `}
            {counted(cards.length, 'change')}
            {!isComplete && ' so far'}
          </span>
        </div>
        {plan.errored && (
          <div className="plan-failure">
            <Notice tone="bad">
              <strong className="wrap">{failureOf(run)}</strong>
              <p>This is only what the engine got to.</p>
            </Notice>
          </div>
        )}
        {shown.length === 0 && isComplete ? (
          <Empty title="No change matches">Change the address or the action.</Empty>
        ) : (
          <VirtualList key={`${address} ${action}`} label="Planned changes" items={shown} itemHeight={160}>
            {(card) => <PlanCard key={card.name} card={card} />}
          </VirtualList>
        )}
      </>
    );
  };
  return <Loaded query={query}>{draw}</Loaded>;
}

export function RunPlan({ run }: { run: RunDetail }): ReactNode {
  return (
    <div className="split side-last run-split">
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
