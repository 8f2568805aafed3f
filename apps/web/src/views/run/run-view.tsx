import './run.css';
import type { ReactNode } from 'react';
import type { RunDetail } from '#client';
import { SILENCE_POLL_MS } from '../../data/queries.js';
import { useLedger } from '../../data/use-ledger.js';
import { linkTo } from '../../navigation/links.js';
import { useView } from '../../navigation/use-view.js';
import { Actors } from '../../ui/actors.js';
import { Age } from '../../ui/age.js';
import { Commit } from '../../ui/commit.js';
import { Effects } from '../../ui/effects.js';
import { shortId } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { RunStatus } from '../../ui/run-status.js';
import { Tab } from '../../ui/tab.js';
import { RunCalls } from './run-calls.js';
import { RunPlan } from './run-plan.js';
import { RunSummary } from './run-summary.js';

/** A link with one of these leads to the calls, even of a run that only planned. */
const CALL_PARAMETERS = ['call', 'task', 'calls', 'step'];

export function RunView({ state, id }: { state: string; id: string }): ReactNode {
  const query = useLedger([state, 'run', id], (client) => client.runs.get(id), { pollMs: SILENCE_POLL_MS });
  const { text } = useView();
  const showsPlan = ({ applier, command }: RunDetail): boolean => {
    const isAboutCalls = applier !== undefined || command === 'adopt' || CALL_PARAMETERS.some(text);
    return (text('tab') ?? (isAboutCalls ? 'calls' : 'plan')) === 'plan';
  };
  const draw = (run: RunDetail): ReactNode => (
    <>
      <div className="bar run-heading">
        <RunStatus run={run} />
        <h2>{run.command}</h2>
        <code className="muted">{shortId(run.id)}</code>
        <Actors run={run} />
        <Age time={run.startedAt} />
        <Commit commit={run.git?.commit} />
        {run.recorded && (
          <nav className="segments push" aria-label="This run">
            <Tab href={linkTo('run', { state, id, tab: 'calls' })} current={!showsPlan(run)}>
              Calls
            </Tab>
            <Tab href={linkTo('run', { state, id, tab: 'plan' })} current={showsPlan(run)}>
              Plan <Effects effects={run.effects} />
            </Tab>
          </nav>
        )}
      </div>
      {!run.recorded ? (
        <RunSummary run={run} />
      ) : showsPlan(run) ? (
        <RunPlan run={run} />
      ) : (
        <RunCalls run={run} />
      )}
    </>
  );
  return <Loaded query={query}>{draw}</Loaded>;
}
