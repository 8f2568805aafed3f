import type { ReactNode } from 'react';
import type { RejectedWrite } from '#client';
import { useLedger } from '../../data/use-ledger.js';
import { Age } from '../../ui/age.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';

function draw(writes: RejectedWrite[]): ReactNode {
  if (writes.length === 0) return null;
  return (
    <Section title="Refused writes" count={writes.length}>
      <ShortList items={writes.toReversed()}>
        {({ number, actor, time, explanation }) => (
          <div className="flow">
            <strong>Number {number}</strong> {actor} <Age time={time} /> <span>{explanation}</span>
          </div>
        )}
      </ShortList>
      <p className="muted">
        They may name objects that no version has. <code>tfledger rejected</code> lists and exports them.
      </p>
    </Section>
  );
}

export function RejectedWrites({ state }: { state: string }): ReactNode {
  const query = useLedger([state, 'rejected'], (client) => client.states.rejectedWrites(state).all());
  return <Loaded query={query}>{draw}</Loaded>;
}
