import type { ReactNode } from 'react';
import type { RunDetail, RunStep, StepObject } from '#client';
import { useLedger } from '../../data/use-ledger.js';
import { Badge } from '../../ui/badge.js';
import { Empty } from '../../ui/empty.js';
import { counted, inWords, objectName } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { SetAttributes } from '../../ui/set-attributes.js';
import { VirtualList } from '../../ui/virtual-list.js';

interface Props {
  run: RunDetail;
  steps: readonly RunStep[];
  step: number;
}

function draw(objects: StepObject[]): ReactNode {
  if (objects.length === 0) return <Empty title="The state is empty">Move the slider to another step.</Empty>;
  const changedFirst = objects.toSorted((a, b) => Number(b.changed) - Number(a.changed));
  return (
    <VirtualList label="State at this step" items={changedFirst} itemHeight={32}>
      {(object) => (
        <details key={objectName(object)} className="step-object" open={object.changed}>
          <summary>
            <code className="wrap">{objectName(object)}</code>{' '}
            {object.changed && <Badge tone="accent">changed</Badge>}{' '}
            {object.tainted && <Badge tone="warn">tainted</Badge>}
          </summary>
          <SetAttributes value={object.attributes} />
        </details>
      )}
    </VirtualList>
  );
}

export function StepState({ run: { state, id, status }, steps, step }: Props): ReactNode {
  const query = useLedger([state, 'step', id, status, step], (client) => client.steps.state(id, step).all(), {
    fixed: true,
    smooth: true,
  });
  const taken = steps[step - 1];
  return (
    <div className="pane">
      <div className="bar">
        <h2>{step === 0 ? 'State before the first step' : `State after step ${step}`}</h2>
        <span className="muted">{query.data && counted(query.data.length, 'object')}</span>
        {taken && (
          <p className="step-taken muted">
            {taken.operation} <code className="wrap">{taken.address}</code>: {inWords(taken.status)}
          </p>
        )}
      </div>
      <Loaded query={query}>{draw}</Loaded>
    </div>
  );
}
