import { Flag } from 'lucide-react';
import type { ReactNode } from 'react';
import { LedgerError, type Impact, type LedgerClient } from '#client';
import { ImpactList } from '../views/graph/impact-list.js';
import { ReaderList } from '../views/graph/reader-list.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';
import { StateEdit } from './state-edit.js';

interface TaintPreview {
  version: number;
  impact?: Impact;
  cycle?: string;
}

/** A dependency cycle makes the impact fail, but must not block the taint, which needs no order. */
async function previewTaint(client: LedgerClient, state: string, target: string[]): Promise<TaintPreview> {
  try {
    const impact = await client.graph.impact(state, { target });
    return { version: impact.version, impact };
  } catch (error) {
    if (!(error instanceof LedgerError) || error.code !== 'dependency_cycle') throw error;
    return { version: (await client.states.get(state)).version, cycle: error.message };
  }
}

export function TaintAction({ state, address }: { state: string; address: string }): ReactNode {
  const target = [address];
  return (
    <ActionButton icon={Flag} label="Taint" title={`Taint ${address}`}>
      {(close) => (
        <StateEdit state={state} command={['taint', address]}>
          <ActionForm
            verb="Taint"
            preview={(client) => previewTaint(client, state, target)}
            act={(client, { version }, reason) =>
              client.edits.taint(state, { target, reason, expectedVersion: version })
            }
            onDone={close}
          >
            {({ impact, cycle }) => (
              <>
                <p>
                  The next apply replaces it. Nothing real changes now, and saved plans go stale.
                  {Boolean(impact?.readers?.length) && ' Other states read this one: they are listed last.'}
                </p>
                {impact ? (
                  <ImpactList state={state} impact={impact} />
                ) : (
                  <p>Its impact has no order. {cycle}</p>
                )}
                {impact && <ReaderList impact={impact} />}
              </>
            )}
          </ActionForm>
        </StateEdit>
      )}
    </ActionButton>
  );
}
