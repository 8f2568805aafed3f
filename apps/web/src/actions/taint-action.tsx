import { Flag } from 'lucide-react';
import type { ReactNode } from 'react';
import { ImpactList } from '../views/graph/impact-list.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';

export function TaintAction({ state, address }: { state: string; address: string }): ReactNode {
  const target = [address];
  return (
    <ActionButton icon={Flag} label="Taint" title={`Taint ${address}`}>
      {(close) => (
        <ActionForm
          verb="Taint"
          preview={(client) => client.graph.impact(state, { target })}
          act={(client, { version }, reason) =>
            client.edits.taint(state, { target, reason, expectedVersion: version })
          }
          onDone={close}
        >
          {(impact) => (
            <>
              <p>The next apply replaces it. Nothing real changes now, and saved plans go stale.</p>
              <ImpactList state={state} impact={impact} />
            </>
          )}
        </ActionForm>
      )}
    </ActionButton>
  );
}
