import { LockOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { MANUAL_LOCK, type LockSummary } from '#client';
import { Age } from '../ui/age.js';
import { Facts } from '../ui/facts.js';
import { Notice } from '../ui/notice.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';

export function UnlockAction({ state, lock }: { state: string; lock: LockSummary }): ReactNode {
  return (
    <ActionButton icon={LockOpen} label="Unlock" title={`Unlock ${state}`}>
      {(close) => (
        <ActionForm
          verb={({ operation }) => (operation === MANUAL_LOCK ? 'Unlock' : 'Force unlock')}
          preview={() => Promise.resolve(lock)}
          act={(client, { id, operation }, reason) =>
            client.locks.release(state, { id, reason, force: operation !== MANUAL_LOCK })
          }
          onDone={close}
        >
          {({ id, actor, who, operation, acquiredAt }) => (
            <>
              <Facts
                facts={{
                  'Held by': actor,
                  From: who,
                  Operation: operation,
                  Taken: <Age time={acquiredAt} />,
                  Lock: <code>{id}</code>,
                }}
              />
              {operation !== MANUAL_LOCK && (
                <Notice tone="warn">
                  An engine holds this lock. If it is still running, its next write is refused and kept aside.
                </Notice>
              )}
            </>
          )}
        </ActionForm>
      )}
    </ActionButton>
  );
}
