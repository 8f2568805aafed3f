import type { ReactNode } from 'react';
import type { Doubt } from '#client';
import { DismissDoubtAction } from '../../actions/dismiss-doubt-action.js';
import { useLedger } from '../../data/use-ledger.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { DoubtSummary } from './doubt-summary.js';

export function Doubts({ state }: { state: string }): ReactNode {
  const query = useLedger([state, 'doubts'], (client) => client.doubts.list(state).all());
  const draw = (doubts: Doubt[]): ReactNode =>
    doubts.length > 0 && (
      <Section title="Doubts" count={doubts.length}>
        <ShortList items={doubts} keyOf={({ id }) => id}>
          {(doubt) => (
            <>
              <DoubtSummary
                state={state}
                doubt={doubt}
                action={<DismissDoubtAction state={state} doubt={doubt} />}
              />
              <p className="muted wrap">{doubt.advice}</p>
            </>
          )}
        </ShortList>
      </Section>
    );
  return <Loaded query={query}>{draw}</Loaded>;
}
