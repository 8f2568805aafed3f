import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useStates } from '../../data/queries.js';
import { statesNamed } from '../../data/state-names.js';
import { linkTo } from '../../navigation/links.js';
import { counted } from '../../ui/format.js';

const SHOWN = 6;

export function NamedStates({ value }: { value: string }): ReactNode {
  const named = statesNamed(useStates().data ?? [], value);
  if (named.length === 0) return null;
  return (
    <div className="bar named-states" role="group" aria-label="States by name">
      <span className="muted">
        {named.length > SHOWN && `${SHOWN} of `}
        {counted(named.length, 'state')}
      </span>
      {named.slice(0, SHOWN).map(({ name }) => (
        <Link key={name} className="button" href={linkTo('history', { state: name })}>
          <span className="wrap">{name}</span>
        </Link>
      ))}
      {named.length > SHOWN && (
        <Link className="link" href={linkTo('', { name: value })}>
          Show all {named.length.toLocaleString('en')}
        </Link>
      )}
    </div>
  );
}
