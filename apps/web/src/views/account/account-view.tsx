import type { ReactNode } from 'react';
import { useSession } from '../../session/context.js';
import { formatZonedTime } from '../../ui/format.js';
import { Section } from '../../ui/section.js';
import { Sessions } from './sessions.js';

export function AccountView(): ReactNode {
  const { actor, grants, session } = useSession().identity;
  return (
    <>
      <title>Account · tfledger</title>
      <div className="bar">
        <h1 className="wrap">{actor}</h1>
        <span className="muted">
          {session ? `signed in until ${formatZonedTime(session.expiresAt)}` : 'by a token'}
        </span>
      </div>
      <div className="scroll padded stack" role="group" aria-label="Roles and sessions" tabIndex={0}>
        <Section title="Roles">
          <ul className="card entries">
            {grants.map(({ role, scope }) => (
              <li key={`${role} ${scope}`} className="wrap">
                <strong>{role}</strong> of {scope === '*' ? 'all states' : <code>{scope}</code>}
              </li>
            ))}
          </ul>
        </Section>
        <Sessions />
      </div>
    </>
  );
}
