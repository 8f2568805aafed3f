import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useView } from '../../navigation/use-view.js';
import { Badge } from '../../ui/badge.js';
import type { Concern } from './concerns.js';

const SHOWN = 3;

/** The concerns of one kind. Only a few show at first, so that no kind pushes another out of sight. */
export function ConcernList({ concerns }: { concerns: readonly Concern[] }): ReactNode {
  const { query, linkWith } = useView();
  const kind = concerns[0]?.label ?? '';
  const opened = query.getAll('all');
  const isOpen = opened.includes(kind);
  const toggled = isOpen ? opened.filter((other) => other !== kind) : [...opened, kind];
  return (
    <ul className="card entries">
      {(isOpen ? concerns : concerns.slice(0, SHOWN)).map(({ state, tone, label, text, href }) => (
        <li key={state} data-row>
          <Link className="concern" href={href}>
            <span>
              <Badge tone={tone}>{label}</Badge>
            </span>
            <strong className="wrap">{state}</strong>
            <span className="wrap muted">{text}</span>
          </Link>
        </li>
      ))}
      {concerns.length > SHOWN && (
        <li data-row>
          <Link className="link" href={linkWith({ all: toggled })} replace>
            {isOpen ? 'Show fewer' : `Show all ${concerns.length.toLocaleString('en')} states`}: {kind}
          </Link>
        </li>
      )}
    </ul>
  );
}
