import type { ReactNode } from 'react';
import type { KeptRecovery, RunDetail } from '#client';
import { RecoveryFindings } from '../../actions/recovery-preview.js';
import { useLedger } from '../../data/use-ledger.js';
import { Age } from '../../ui/age.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/section.js';

function draw(kept: KeptRecovery, index: number): ReactNode {
  const { status, actor, time, reason, changes } = kept;
  const isDismissal = status === 'dismissed';
  return (
    <Section key={index} title={isDismissal ? 'Dismissal' : 'Recovery'} aside={<Age time={time} />}>
      <p className="wrap">
        {actor} {isDismissal ? 'gave up' : 'wrote'} {counted(changes.length, 'change')}
        {reason ? `: ${reason}` : '.'}
      </p>
      <RecoveryFindings report={kept} />
    </Section>
  );
}

/** What each recovery of the run reported at the time. */
export function RunRecoveries({ run: { state, id } }: { run: RunDetail }): ReactNode {
  const query = useLedger([state, 'recoveries', id], (client) => client.runs.recoveries(id).all());
  return <Loaded query={query}>{(recoveries) => recoveries.map(draw)}</Loaded>;
}
