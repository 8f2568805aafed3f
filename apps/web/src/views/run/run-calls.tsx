import type { ReactNode } from 'react';
import type { RunDetail } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { Loaded } from '../../ui/loaded.js';
import { Tab } from '../../ui/tab.js';
import { CallPanel } from './call-panel.js';
import { RunSummary } from './run-summary.js';
import type { SpanKind } from './spans.js';
import { StepSlider } from './step-slider.js';
import { StepState } from './step-state.js';
import { useCalls } from './use-calls.js';
import { momentOf, useSteps } from './use-steps.js';
import { Waterfall } from './waterfall.js';

const LEGEND: readonly SpanKind[] = ['succeeded', 'failed', 'backoff', 'wait'];

export function RunCalls({ run }: { run: RunDetail }): ReactNode {
  const { text, number, linkWith } = useView();
  const notable = (text('calls') ?? (run.approval ? 'notable' : 'all')) === 'notable';
  const query = useCalls(run, notable);
  const selected = query.data?.find(({ call }) => call === number('call'));
  const { data: steps = [] } = useSteps(run);
  const step = steps.length > 0 ? number('step') : undefined;
  const moment = step === undefined ? undefined : momentOf(steps, step);
  const aside =
    step === undefined ? <RunSummary run={run} /> : <StepState run={run} steps={steps} step={step} />;
  const hint = notable ? 'Show all calls to see the reads and the planning.' : 'No provider has been called.';
  const none = (
    <Empty title="No such calls">
      {run.jobs.some(({ tapped }) => tapped)
        ? hint
        : 'This run was recorded with --no-tap, which sees no provider calls.'}
    </Empty>
  );
  return (
    <div className="split side-last">
      <div className="pane">
        <div className="bar">
          <nav className="segments" aria-label="Calls shown">
            <Tab href={linkWith({ calls: 'notable' })} current={notable}>
              Changes and faults
            </Tab>
            <Tab href={linkWith({ calls: 'all' })} current={!notable}>
              All {run.callCount.toLocaleString('en')}
            </Tab>
          </nav>
          <ul className="line push muted" aria-label="Legend">
            {LEGEND.map((kind) => (
              <li key={kind} className="legend">
                <span className="span" data-kind={kind} /> {kind}
              </li>
            ))}
          </ul>
        </div>
        <Loaded query={query}>
          {(calls) => (calls.length === 0 ? none : <Waterfall run={run} calls={calls} moment={moment} />)}
        </Loaded>
        {steps.length > 0 && <StepSlider steps={steps} />}
      </div>
      {selected ? <CallPanel key={selected.call} call={selected} /> : aside}
    </div>
  );
}
