import { LifeBuoy } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RecoveryReport } from '#client';
import { shortId } from '../ui/format.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';
import { RecoveryPreview } from './recovery-preview.js';

export function RecoverAction({ run }: { run: string }): ReactNode {
  return (
    <ActionButton icon={LifeBuoy} label="Recover" title={`Recover run ${shortId(run)}`}>
      {(close) => (
        <ActionForm<RecoveryReport>
          verb={({ unrecoverable }) => (unrecoverable ? 'Dismiss the run' : 'Recover')}
          preview={(client) => client.runs.previewRecovery(run)}
          act={(client, { revision, unrecoverable }, reason) =>
            client.runs.recover(run, { revision, reason, dismiss: unrecoverable !== undefined })
          }
          onDone={close}
        >
          {(report) => <RecoveryPreview report={report} />}
        </ActionForm>
      )}
    </ActionButton>
  );
}
