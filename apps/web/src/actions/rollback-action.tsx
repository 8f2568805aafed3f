import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { RollbackChange } from '#client';
import { linkTo } from '../navigation/links.js';
import { Badge, type Tone } from '../ui/badge.js';
import { objectName } from '../ui/format.js';
import { Notice } from '../ui/notice.js';
import { ShortList } from '../ui/short-list.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';

const TONES: Readonly<Record<RollbackChange['effect'], Tone>> = {
  forgotten: 'bad',
  revived: 'warn',
  reverted: 'plain',
  moved: 'accent',
};

export function RollbackAction({ state, version }: { state: string; version: number }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <ActionButton icon={Undo2} label="Roll back" title={`Roll ${state} back to version ${version}`}>
      {(close) => (
        <ActionForm
          verb="Roll back"
          preview={(client) => client.edits.previewRollback(state, version)}
          act={(client, { currentVersion }, reason) =>
            client.edits.rollback(state, { version, reason, expectedVersion: currentVersion })
          }
          onDone={() => {
            close();
            navigate(linkTo('history', { state }));
          }}
        >
          {({ currentVersion, comparedWith, changes }) => (
            <>
              <p>
                This adds version {currentVersion + 1}, with the content of version {version}.
                {changes.length === 0 && ' No object differs.'}
              </p>
              <Notice tone="warn">
                Only the state changes. A forgotten object still exists, unmanaged, and a revived one may be
                gone.
                {comparedWith !== currentVersion &&
                  ` Version ${currentVersion} is opaque, so this compares with version ${comparedWith}. Objects added since would be forgotten too.`}
              </Notice>
              <ShortList items={changes}>
                {(change) => (
                  <div className="line">
                    <code className="wrap">
                      {objectName(change)}
                      {change.movedTo && ` → ${change.movedTo}`}
                    </code>
                    <span className="push" />
                    <Badge tone={TONES[change.effect]}>{change.effect}</Badge>
                  </div>
                )}
              </ShortList>
            </>
          )}
        </ActionForm>
      )}
    </ActionButton>
  );
}
