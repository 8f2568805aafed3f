import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Impact, ImpactedReader } from '#client';
import { linkTo } from '../../navigation/links.js';
import { Badge } from '../../ui/badge.js';
import { Name } from '../../ui/name.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';

const FIRST_DEPENDANTS = 10;

interface Props {
  impact: Impact;
  /** Whether names lead to their nodes, which they should not from a dialog. */
  linked?: boolean;
}

function Reader({ reader, linked }: { reader: ImpactedReader; linked?: boolean }): ReactNode {
  const { state, address, via, dependants } = reader;
  const none = via ? 'No object holds a copy of an output, but any may use one.' : 'No object depends on it.';
  const named = (name: string, node: string): ReactNode =>
    linked ? (
      <Link className="link" href={linkTo('graph', { state, node })}>
        <Name>{name}</Name>
      </Link>
    ) : (
      <Name>{name}</Name>
    );
  return (
    <div className="finding">
      <div>
        {named(state, via ? `state:${state}` : address)} <span className="muted">as</span>{' '}
        <Name>{address}</Name>
      </div>
      <ShortList
        items={dependants ?? []}
        first={FIRST_DEPENDANTS}
        none={dependants ? none : 'Its dependants are not known.'}
      >
        {(dependant) => (
          <div className="flow">
            {named(dependant.address, dependant.address)}
            {dependant.holds.length > 0 ? (
              <span className="muted wrap">holds {dependant.holds.join(', ')}</span>
            ) : (
              <Badge>may change</Badge>
            )}
          </div>
        )}
      </ShortList>
    </div>
  );
}

/** The other states that a replacement may reach through this one's outputs. */
export function ReaderList({ impact: { readers = [], readersWithin }, linked }: Props): ReactNode {
  const unseen = readersWithin && (
    <p className="muted wrap">
      States outside {readersWithin} may read this one too: your token does not see them.
    </p>
  );
  if (readers.length === 0) return unseen;
  const outputs = [...new Set(readers.flatMap((reader) => reader.outputs))];
  return (
    <Section title="States that read this one" count={readers.length}>
      <p className="muted wrap">
        {outputs.length > 0
          ? `Outputs that may change: ${outputs.join(', ')}. State does not say what the others are computed from.`
          : 'No output shows a value of these objects, but a secret one may hold one, and state does not say what an output is computed from.'}
      </p>
      <ShortList items={readers}>{(reader) => <Reader reader={reader} linked={linked} />}</ShortList>
      {unseen}
    </Section>
  );
}
