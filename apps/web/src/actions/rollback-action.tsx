import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { linkTo } from '../navigation/links.js';
import { Notice } from '../ui/notice.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';
import { RollbackChanges } from './rollback-changes.js';
import { StateEdit } from './state-edit.js';

interface Props {
  state: string;
  version: number;
  /** Words it as bringing back a deleted state. */
  restores?: boolean;
}

export function RollbackAction({ state, version, restores }: Props): ReactNode {
  const [, navigate] = useLocation();
  const [verb, title] = restores
    ? ['Restore', `Restore ${state} to version ${version}`]
    : ['Roll back', `Roll ${state} back to version ${version}`];
  return (
    <ActionButton icon={Undo2} label={verb} title={title}>
      {(close) => (
        <StateEdit state={state} command={['rollback', String(version)]}>
          <ActionForm
            verb={verb}
            preview={(client) => client.edits.previewRollback(state, version)}
            act={(client, { currentVersion }, reason) =>
              client.edits.rollback(state, { version, reason, expectedVersion: currentVersion })
            }
            onDone={() => {
              close();
              navigate(linkTo('history', { state }));
            }}
          >
            {(preview) => (
              <>
                <p className="wrap">
                  This adds version {preview.currentVersion + 1} to {state}, with the content of version{' '}
                  {version}.
                </p>
                <Notice tone="warn">
                  Only the state changes. A forgotten object still exists, unmanaged, and a revived one may be
                  gone.
                  {preview.comparedWith !== preview.currentVersion &&
                    ` Version ${preview.currentVersion} is opaque, so this compares with version ${preview.comparedWith}. Objects added since would be forgotten too.`}
                </Notice>
                <RollbackChanges preview={preview} />
              </>
            )}
          </ActionForm>
        </StateEdit>
      )}
    </ActionButton>
  );
}
