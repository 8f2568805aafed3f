import type { ReactNode } from 'react';
import type { PlanCheck, RunDetail } from '#client';
import { NO_STATE, useLedger } from '../../data/use-ledger.js';
import { ErrorNotice } from '../../ui/error-notice.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { PlanCheckCard } from './plan-check-card.js';

function urgency({ refuses, problem, addedCount, unknownCount }: PlanCheck): number {
  return [refuses, problem !== undefined, addedCount > 0, unknownCount > 0, true].indexOf(true);
}

/** For a run with a complete plan. */
export function RunChecks({ run: { id } }: { run: RunDetail }): ReactNode {
  // The plan no longer changes, so the events of its apply need not have the checks run again.
  const query = useLedger([NO_STATE, 'run-checks', id], (client) => client.checks.ofRun(id).all());
  const { data: checks = [], error } = query;
  if (checks.length === 0 && !error) return null;
  const refusing = checks.filter(({ refuses }) => refuses).map(({ check }) => check);
  return (
    <Section title="Checks" count={query.data?.length}>
      <p className="muted">What today's checks say of the state as it would be after this plan.</p>
      {error && <ErrorNotice error={error} retry={() => void query.refetch()} />}
      {refusing.length > 0 && (
        <Notice tone="bad">
          A recorded apply of this plan would be refused by <strong>{refusing.join(', ')}</strong>.
        </Notice>
      )}
      <ShortList items={checks.toSorted((a, b) => urgency(a) - urgency(b))} keyOf={({ check }) => check}>
        {(check) => <PlanCheckCard of={check} />}
      </ShortList>
    </Section>
  );
}
