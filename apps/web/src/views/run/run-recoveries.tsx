import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { KeptRecovery, RunDetail } from '#client';
import { RecoveryFindings } from '../../actions/recovery-preview.js';
import { useLedger } from '../../data/use-ledger.js';
import { linkTo, versionLink } from '../../navigation/links.js';
import { Age } from '../../ui/age.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';

function draw(kept: KeptRecovery, index: number): ReactNode {
  const { state, status, actor, time, reason, changes, version, unlocks, raisedDoubts = [] } = kept;
  const isDismissal = status === 'dismissed';
  return (
    <Section key={index} title={isDismissal ? 'Dismissal' : 'Recovery'} aside={<Age time={time} />}>
      <Notice tone={isDismissal || raisedDoubts.length > 0 ? 'warn' : 'good'} role="status">
        <p className="wrap">
          {actor} {isDismissal ? 'gave up' : 'wrote'} {counted(changes.length, 'change')}
          {version !== undefined && (
            <>
              {' as '}
              <Link href={versionLink(state, version)}>version {version}</Link>
            </>
          )}
          {reason ? `: ${reason}` : '.'}
        </p>
        {unlocks && <p>The lock was released.</p>}
        {raisedDoubts.length > 0 && (
          <p>
            It raised{' '}
            <Link href={linkTo('findings', { state })}>{counted(raisedDoubts.length, 'doubt')}</Link>.
          </p>
        )}
      </Notice>
      <RecoveryFindings report={kept} />
    </Section>
  );
}

/** What each recovery of the run reported at the time. */
export function RunRecoveries({ run: { state, id } }: { run: RunDetail }): ReactNode {
  const query = useLedger([state, 'recoveries', id], (client) => client.runs.recoveries(id).all());
  return <Loaded query={query}>{(recoveries) => recoveries.map(draw)}</Loaded>;
}
