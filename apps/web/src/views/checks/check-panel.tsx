import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { CheckStatus } from '#client';
import { BlockingAction, RemoveCheckAction } from '../../actions/check-actions.js';
import { linkTo } from '../../navigation/links.js';
import { useMayChangeChecks } from '../../session/context.js';
import { Age } from '../../ui/age.js';
import { Facts } from '../../ui/facts.js';
import { counted } from '../../ui/format.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { CheckBadges } from './check-badges.js';
import { Violations } from './violations.js';

interface Props {
  check: CheckStatus;
  /** The view's filter, not the check's own. */
  scope?: string;
  lacksStates: boolean;
}

function problemsOf({ problems, problemCount }: CheckStatus): ReactNode {
  return (
    <Section title="Could not run" count={problemCount}>
      <ShortList items={problems}>
        {({ state, version, reason }) => (
          <div className="flow">
            <Link className="link wrap" href={linkTo('history', { state, at: version })}>
              {state}
              {version !== undefined && ` v${version}`}
            </Link>
            <span className="wrap">{reason}</span>
          </div>
        )}
      </ShortList>
      {problemCount > problems.length && <p className="muted">The first {problems.length} are listed.</p>}
    </Section>
  );
}

export function CheckPanel({ check, scope, lacksStates }: Props): ReactNode {
  const mayChange = useMayChangeChecks();
  const { name, sql, states, blocking, createdBy, createdAt } = check;
  return (
    <>
      <div className="bar">
        <h2 className="wrap">{name}</h2>
        <span className="flow" role="status">
          <CheckBadges check={check} lacksStates={lacksStates} />
        </span>
        <span className="flow push">
          <Link
            className="button"
            href={linkTo('query', { sql, scope: check.scope === '*' ? scope : check.scope })}
          >
            <SquareTerminal /> Open in the query page
          </Link>
          {mayChange && <BlockingAction check={check} />}
          {mayChange && <RemoveCheckAction name={name} />}
        </span>
      </div>
      <div className="scroll padded stack" role="group" aria-label="Check" tabIndex={0}>
        <pre className="card check-sql wrap">{sql}</pre>
        <Facts
          facts={{
            Scope: (
              <>
                <code>{check.scope}</code>, {counted(states, 'state')}
                {scope && ` in ${scope}`}
              </>
            ),
            Blocking: blocking
              ? 'Yes: it refuses a recorded apply that adds a violation, or on which it cannot run'
              : 'No: it only reports',
            Added: (
              <>
                by {createdBy} <Age time={createdAt} />
              </>
            ),
          }}
        />
        {check.problemCount > 0 && problemsOf(check)}
        <Violations check={check} scope={scope} />
      </div>
    </>
  );
}
