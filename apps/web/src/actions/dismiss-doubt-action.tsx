import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Doubt } from '#client';
import { Notice } from '../ui/notice.js';
import { DoubtSummary } from '../views/findings/doubt-summary.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';

export function DismissDoubtAction({ state, doubt }: { state: string; doubt: Doubt }): ReactNode {
  return (
    <ActionButton icon={X} label="Dismiss" title={`Dismiss doubt ${doubt.id}`}>
      {(close) => (
        <ActionForm
          verb="Dismiss"
          preview={() => Promise.resolve(doubt)}
          act={(client, { id }, reason) =>
            client.doubts.settle(state, { ids: [id], how: 'dismissed', reason })
          }
          onDone={close}
        >
          {(shown) => (
            <>
              <DoubtSummary state={state} doubt={shown} />
              <Notice tone="warn">
                No plan will warn of it again. If it left an object, that stays outside the state.
              </Notice>
            </>
          )}
        </ActionForm>
      )}
    </ActionButton>
  );
}
