import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Orphan } from '#client';
import { useStateSummary } from '../../data/queries.js';
import { runLink } from '../../navigation/links.js';
import { Age } from '../../ui/age.js';
import { Badge } from '../../ui/badge.js';
import { inWords } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { ObjectLink } from '../../ui/object-link.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { useOrphans } from './queries.js';

/** What the next apply does with it. */
function fateOf({ mode, forgotten }: Orphan): ReactNode {
  if (forgotten) return <Badge tone="warn">forgotten, not destroyed</Badge>;
  return mode === 'data' ? <Badge>dropped</Badge> : <Badge tone="bad">destroyed</Badge>;
}

export function Orphans({ state }: { state: string }): ReactNode {
  const query = useOrphans(state);
  const mirror = useStateSummary(state).data?.mirror;
  const { plan, orphans } = query.data ?? {};
  const source = plan && (
    <p className="muted">
      From a <Link href={runLink(state, plan.runId)}>{plan.targeted ? 'targeted plan' : 'plan'}</Link>{' '}
      <Age time={plan.time} />
      {plan.outOfDate && '; the state has changed since'}
    </p>
  );
  const none = plan ? (
    'The configuration has every object of the state.'
  ) : (
    <>
      Only a recorded plan shows what the configuration has. Run <code>tfledger plan</code>.
    </>
  );
  return (
    <Section title="Orphans" count={orphans?.length} aside={source}>
      <Loaded query={query}>
        {() => (
          <ShortList items={orphans ?? []} none={none}>
            {(orphan) => (
              <div className="flow">
                <ObjectLink state={state} object={orphan} />
                <span className="muted">{inWords(orphan.reason)}</span>
                <span className="line push muted">at the next apply: {fateOf(orphan)}</span>
              </div>
            )}
          </ShortList>
        )}
      </Loaded>
      {Boolean(orphans?.length) && (
        <p className="muted">
          To remove them and change nothing else, run <code>tfledger orphans remove</code>
          {mirror && (
            <>
              {' '}
              in the directory whose backend is <code className="wrap">{mirror.location}</code>. Add{' '}
              <code>--forget</code> to leave the real objects alone
            </>
          )}
          .
        </p>
      )}
    </Section>
  );
}
