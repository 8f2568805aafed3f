import type { ReactNode } from 'react';
import type { RecoveryReport } from '#client';
import { ActionSign } from '../ui/action-sign.js';
import { Badge } from '../ui/badge.js';
import { counted, objectName } from '../ui/format.js';
import { Notice } from '../ui/notice.js';
import { Section } from '../ui/section.js';
import { ShortList } from '../ui/short-list.js';
import { SetAttributes } from '../ui/set-attributes.js';

export function RecoveryPreview({ report }: { report: RecoveryReport }): ReactNode {
  const { changes, unlocks, unrecoverable } = report;
  return (
    <>
      {unrecoverable ? (
        <Notice tone="bad">
          {unrecoverable} Dismissing the run gives up its results, and keeps its creates as doubts.
        </Notice>
      ) : (
        <p>
          This takes {counted(changes.length, 'change')} from the recording into the state
          {unlocks && ', releases the lock'} and stops the run from writing again. If the run left a spool
          file, run <code>tfledger recover</code> on its machine instead.
        </p>
      )}
      <RecoveryFindings report={report} />
    </>
  );
}

export function RecoveryFindings({ report }: { report: RecoveryReport }): ReactNode {
  const { changes, inDoubt, conflicts, notes } = report;
  const toCheck = [
    ...inDoubt.map((call) => ({ ...call, label: 'in doubt', value: call.sent })),
    ...conflicts.map((conflict) => ({ ...conflict, label: 'conflict', value: [...conflict.unmerged] })),
    ...notes.map((note) => ({ ...note, label: 'note', value: undefined })),
  ];
  return (
    <>
      <ShortList items={changes} first={10}>
        {(object) => (
          <div className="line">
            <ActionSign action={object.change} />
            <code className="wrap">{objectName(object)}</code>
            {object.tainted && <Badge tone="warn">tainted</Badge>}
          </div>
        )}
      </ShortList>
      {toCheck.length > 0 && (
        <Section title="Check by hand" count={toCheck.length}>
          <ShortList items={toCheck}>
            {({ address, label, advice, value }) => (
              <>
                <div className="flow">
                  <code className="wrap">{address ?? 'An unknown object'}</code>
                  <Badge tone="warn">{label}</Badge>
                </div>
                <p className="muted wrap">{advice}</p>
                {value !== undefined && (
                  <details>
                    <summary>Its attributes</summary>
                    <SetAttributes value={value} />
                  </details>
                )}
              </>
            )}
          </ShortList>
        </Section>
      )}
    </>
  );
}
