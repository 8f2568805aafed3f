import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { DriftFinding } from '#client';
import { runLink } from '../../navigation/links.js';
import { Age } from '../../ui/age.js';
import { Badge } from '../../ui/badge.js';
import { FieldChanges } from '../../ui/field-changes.js';
import { formatWindow } from '../../ui/format.js';
import { ObjectLink } from '../../ui/object-link.js';
import { ShortList } from '../../ui/short-list.js';

interface Props {
  state: string;
  findings: readonly DriftFinding[];
  none?: ReactNode;
}

export function DriftList({ state, findings, none }: Props): ReactNode {
  return (
    <ShortList items={findings.toReversed()} none={none}>
      {({ address, kind, real, perpetual, cure: fix, ended, lastClean, firstSeen, runId, attributes }) => (
        <div className="finding">
          <div className="flow">
            <ObjectLink state={state} object={{ address }} />
            <Badge tone={real && !ended ? 'bad' : 'plain'}>{kind}</Badge>
            {perpetual && <Badge tone="warn">perpetual</Badge>}
            {ended && (
              <>
                <Badge tone="good">{ended.how}</Badge> <Age time={ended.time} />
              </>
            )}
            <p className="push muted">
              {formatWindow(lastClean, firstSeen)}, seen by a <Link href={runLink(state, runId)}>run</Link>
            </p>
          </div>
          {attributes.length > 0 && <FieldChanges changes={attributes} />}
          {fix && (
            <>
              <p className="muted">It came back after a successful apply. To stop that:</p>
              <pre className="wrap">{fix}</pre>
            </>
          )}
        </div>
      )}
    </ShortList>
  );
}
