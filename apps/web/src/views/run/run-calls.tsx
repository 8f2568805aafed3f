import type { ReactNode } from 'react';
import type { RunDetail } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { Loaded } from '../../ui/loaded.js';
import { Tab } from '../../ui/tab.js';
import { CallFilters } from './call-filters.js';
import { Progress } from './progress.js';
import { RowPanel } from './row-panel.js';
import { selectRows, type Row } from './rows.js';
import { RunSummary } from './run-summary.js';
import { StepSlider } from './step-slider.js';
import { StepState } from './step-state.js';
import { useRows } from './use-rows.js';
import { momentOf, useSteps } from './use-steps.js';
import { Waterfall } from './waterfall.js';

function whyNone({ jobs }: RunDetail, notable: boolean): string {
  if (!jobs.some(({ tapped }) => tapped))
    return 'This run was recorded with --no-tap, which sees no provider calls.';
  return notable ? 'Show all calls to see the reads and the planning.' : 'No provider has been called.';
}

export function RunCalls({ run }: { run: RunDetail }): ReactNode {
  const { text, number, linkWith } = useView();
  const notable = (text('calls') ?? (run.approval ? 'notable' : 'all')) === 'notable';
  const query = useRows(run, notable);
  const rows = query.data ?? [];
  const usual = run.status === 'running' ? 'follow' : 'start';
  const shown = selectRows(rows, {
    address: text('address'),
    status: text('status'),
    order: text('order') ?? usual,
  });
  const [call, task] = [number('call'), number('task')];
  const selected = rows.find((row) => (row.call ? row.call.call === call : row.task?.task === task));
  const { data: steps = [] } = useSteps(run);
  const step = steps.length > 0 ? number('step') : undefined;
  const moment = step === undefined ? undefined : momentOf(steps, step);
  const aside =
    step === undefined ? <RunSummary run={run} /> : <StepState run={run} steps={steps} step={step} />;
  const draw = (all: Row[]): ReactNode => {
    if (all.length === 0) return <Empty title="No such calls">{whyNone(run, notable)}</Empty>;
    return (
      <>
        <CallFilters usual={usual} shown={shown.length} total={all.length} />
        {shown.length === 0 ? (
          <Empty title="No row matches">Change the address or the status.</Empty>
        ) : (
          <Waterfall run={run} all={all} shown={shown} selected={selected} moment={moment} />
        )}
      </>
    );
  };
  return (
    <div className="split side-last run-split">
      <div className="pane">
        <div className="bar">
          <nav className="segments" aria-label="Calls shown">
            <Tab href={linkWith({ calls: 'notable' })} current={notable}>
              Changes and faults
            </Tab>
            <Tab href={linkWith({ calls: 'all' })} current={!notable}>
              All {run.callCount.toLocaleString('en')} calls
            </Tab>
          </nav>
          {query.data && <Progress run={run} rows={rows} />}
        </div>
        <Loaded query={query}>{draw}</Loaded>
        {steps.length > 0 && <StepSlider steps={steps} />}
      </div>
      {selected ? <RowPanel key={`${call} ${task}`} run={run} row={selected} /> : aside}
    </div>
  );
}
