import { LifeBuoy } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { RecoveryReport } from '#client';
import { runLink } from '../navigation/links.js';
import { shortId } from '../ui/format.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';
import { RecoveryPreview } from './recovery-preview.js';
import { StateEdit } from './state-edit.js';

export function RecoverAction({ state, run }: { state: string; run: string }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <ActionButton icon={LifeBuoy} label="Recover" title={`Recover run ${shortId(run)}`}>
      {(close) => (
        <StateEdit state={state} command={['recover', run]}>
          <ActionForm<RecoveryReport>
            verb={({ unrecoverable }) => (unrecoverable ? 'Dismiss the run' : 'Recover')}
            preview={(client) => client.runs.previewRecovery(run)}
            act={async (client, { revision, unrecoverable }, reason) => {
              await client.runs.recover(run, { revision, reason, dismiss: unrecoverable !== undefined });
              // The dialog goes with the banner that holds it. The run's page has the result.
              navigate(runLink(state, run));
            }}
            onDone={close}
          >
            {(report) => <RecoveryPreview report={report} />}
          </ActionForm>
        </StateEdit>
      )}
    </ActionButton>
  );
}
