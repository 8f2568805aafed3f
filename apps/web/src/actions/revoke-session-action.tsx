import { useState, type ReactNode } from 'react';
import type { SessionSummary } from '#client';
import { Modal } from '../ui/modal.js';
import { Notice } from '../ui/notice.js';
import { ConfirmForm } from './confirm-form.js';

/** Whoever is shown a session may revoke it, whatever their role. */
export function RevokeSessionAction({ session: { id, actor } }: { session: SessionSummary }): ReactNode {
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <button className="button small" onClick={() => setOpen(true)}>
        Revoke
      </button>
      {open && (
        <Modal title={`Revoke a session of ${actor}`} onClose={close}>
          <ConfirmForm verb="Revoke" act={(client) => client.sessions.revoke(id)} onDone={close}>
            <Notice tone="warn">
              It ends at once. An apply that it started is stopped, and then needs recovery.
            </Notice>
          </ConfirmForm>
        </Modal>
      )}
    </>
  );
}
