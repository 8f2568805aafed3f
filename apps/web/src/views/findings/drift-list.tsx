import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { DriftFinding } from '#client';
import { AcceptDriftAction } from '../../actions/accept-drift-action.js';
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

function Finding({ state, finding }: { state: string; finding: DriftFinding }): ReactNode {
  const {
    address,
    kind,
    real,
    perpetual,
    cure: fix,
    ended,
    lastClean,
    firstSeen,
    runId,
    attributes,
  } = finding;
  const isOpen = real && !ended;
  return (
    <div className="finding">
      <div className="flow">
        <ObjectLink state={state} object={{ address }} />
        <Badge tone={isOpen ? 'bad' : 'plain'}>{kind}</Badge>
        {perpetual && <Badge tone="warn">perpetual</Badge>}
        {ended && (
          <>
            <Badge tone="good">{ended.how}</Badge> <Age time={ended.time} />
          </>
        )}
        <p className="push muted">
          {formatWindow(lastClean, firstSeen)}, seen by a <Link href={runLink(state, runId)}>run</Link>
        </p>
        {isOpen && <AcceptDriftAction state={state} finding={finding} />}
      </div>
      {attributes.length > 0 && <FieldChanges changes={attributes} />}
      {ended?.actor && (
        <p className="muted wrap">
          Accepted by {ended.actor}: {ended.reason}
        </p>
      )}
      {isOpen && finding.absorbedIn && (
        <p className="muted">
          Version {finding.absorbedIn} took it into state. It stays open until it is put back, configured or
          accepted.
        </p>
      )}
      {finding.maybeSideEffectOf && (
        <p className="muted">
          It may be a side effect of the apply that wrote version {finding.maybeSideEffectOf}, which was not
          read back.
        </p>
      )}
      {fix && (
        <>
          <p className="muted">An apply set it, and it read back differently. To stop that:</p>
          <pre className="wrap">{fix}</pre>
        </>
      )}
    </div>
  );
}

export function DriftList({ state, findings, none }: Props): ReactNode {
  return (
    <ShortList items={findings.toReversed()} keyOf={({ id }) => String(id)} none={none}>
      {(finding) => <Finding state={state} finding={finding} />}
    </ShortList>
  );
}
