import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DriftFinding } from '#client';
import { FieldChanges } from '../ui/field-changes.js';
import { Notice } from '../ui/notice.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';

export function AcceptDriftAction({ state, finding }: { state: string; finding: DriftFinding }): ReactNode {
  return (
    <ActionButton icon={Check} label="Accept" title={`Accept the change to ${finding.address}`}>
      {(close) => (
        <ActionForm
          verb="Accept"
          preview={() => Promise.resolve(finding)}
          act={(client, { id, address }, reason) => client.drift.accept(state, { id, address, reason })}
          onDone={close}
        >
          {({ attributes }) => (
            <>
              {attributes.length > 0 ? <FieldChanges changes={attributes} /> : <p>The object is gone.</p>}
              <Notice tone="warn">
                No check will report this again. Where the configuration says otherwise, the next apply still
                puts it back.
              </Notice>
            </>
          )}
        </ActionForm>
      )}
    </ActionButton>
  );
}
