import type { ReactNode } from 'react';
import type { CheckStatus, Violation } from '#client';
import { ANY_STATE, useLedger } from '../../data/use-ledger.js';
import { useView } from '../../navigation/use-view.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { UnreadStates } from '../../ui/unread-states.js';
import { loadBounded, MAX_ITEMS, type Bounded } from './load-bounded.js';
import { ViolationRow } from './violation-row.js';

export function Violations({ check, scope }: { check: CheckStatus; scope?: string }): ReactNode {
  const { text, replace } = useView();
  const all = text('ended') !== undefined;
  const { name, pending, problemCount } = check;
  // A state that turns out to pass ends its wait without an event, so the counts are in the key.
  const query = useLedger(
    [ANY_STATE, 'violations', name, scope, all, pending, problemCount],
    (client) => loadBounded(client.checks.violations({ check: name, scope, all })),
    { smooth: true },
  );
  const draw = ({ items, hasMore, unread }: Bounded<Violation>): ReactNode => (
    <>
      <UnreadStates unread={unread}>
        Nothing is listed for these states, where the check is pending or could not run:
      </UnreadStates>
      <ShortList
        items={items}
        none={unread || pending + problemCount > 0 ? 'None is known so far.' : 'There are none.'}
      >
        {(violation) => <ViolationRow violation={violation} />}
      </ShortList>
      {hasMore && (
        <Notice tone="warn">
          Only the first {MAX_ITEMS.toLocaleString('en')} are listed. Narrow the scope, or run{' '}
          <code>tfledger checks</code>.
        </Notice>
      )}
    </>
  );
  const toggle = (
    <label className="line">
      <input type="checkbox" checked={all} onChange={() => replace({ ended: all ? undefined : 'shown' })} />
      Show ended ones
    </label>
  );
  return (
    <Section title="Violations" aside={toggle}>
      <Loaded query={query}>{draw}</Loaded>
    </Section>
  );
}
