import './overview.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { StateOverview } from '#client';
import { SILENCE_POLL_MS } from '../../data/queries.js';
import { ANY_STATE, useLedger } from '../../data/use-ledger.js';
import { Badge } from '../../ui/badge.js';
import { Empty } from '../../ui/empty.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { concernsOf } from './concerns.js';
import { StateTable } from './state-table.js';

function draw(states: StateOverview[]): ReactNode {
  if (states.length === 0) {
    return (
      <Empty title="No states yet">
        Put <code>backend &quot;http&quot; {'{}'}</code> in a configuration and run{' '}
        <code>tfledger apply --state prod/network</code>, or bring a state file with{' '}
        <code>tfledger import</code>.
      </Empty>
    );
  }
  const concerns = concernsOf(states);
  return (
    <div className="scroll padded stack overview">
      <Section title="Needs attention" count={concerns.length}>
        {concerns.length === 0 && <Notice tone="good">Nothing needs attention.</Notice>}
        <ShortList items={concerns} first={10}>
          {({ state, tone, label, text, href }) => (
            <Link className="concern" href={href}>
              <span>
                <Badge tone={tone}>{label}</Badge>
              </span>
              <strong className="clip">{state}</strong>
              <span className="clip muted">{text}</span>
            </Link>
          )}
        </ShortList>
      </Section>
      <Section title="States" count={states.length}>
        <StateTable states={states} />
      </Section>
    </div>
  );
}

export function OverviewView(): ReactNode {
  const query = useLedger([ANY_STATE, 'overview'], (client) => client.states.overview().all(), {
    pollMs: SILENCE_POLL_MS,
  });
  return (
    <>
      <title>Overview · tfledger</title>
      <div className="bar">
        <h1>Overview</h1>
      </div>
      <Loaded query={query}>{draw}</Loaded>
    </>
  );
}
