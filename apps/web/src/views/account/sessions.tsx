import type { ReactNode } from 'react';
import type { SessionSummary } from '#client';
import { RevokeSessionAction } from '../../actions/revoke-session-action.js';
import { NO_STATE } from '../../data/use-ledger.js';
import { usePaged } from '../../data/use-paged.js';
import { Age } from '../../ui/age.js';
import { Badge } from '../../ui/badge.js';
import { formatZonedTime } from '../../ui/format.js';
import { Grants } from '../../ui/grants.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/section.js';

/** Only an admin hears the events of sessions, and expiring is none. */
const POLL_MS = 15_000;

const PLACES = { browser: 'in a browser', cli: 'in a terminal', engine: 'by terraform login or tofu login' };

function SessionEntry({ session }: { session: SessionSummary }): ReactNode {
  const { actor, client, who, grants, createdAt, expiresAt, current } = session;
  return (
    <li className="line">
      <div>
        <p className="flow">
          <strong className="wrap">{actor}</strong>
          <span className="wrap">
            {PLACES[client]}
            {who && ` of ${who}`}
          </span>
          {current && <Badge tone="accent">this one</Badge>}
        </p>
        <p className="flow">
          <Age time={createdAt} verb="started" />
          <span className="muted">until {formatZonedTime(expiresAt)}</span>
          <Grants grants={grants} />
        </p>
      </div>
      <span className="push" />
      <RevokeSessionAction session={session} />
    </li>
  );
}

export function Sessions(): ReactNode {
  const { query, loadMore } = usePaged([NO_STATE, 'sessions'], (client) => client.sessions.list(), {
    pollMs: POLL_MS,
  });
  return (
    <Section title="Sessions">
      <Loaded query={query}>
        {(sessions) =>
          sessions.length === 0 ? (
            <p className="muted">
              None. A session starts when a person signs in with single sign-on, or an engine with its login.
            </p>
          ) : (
            <ul className="card entries">
              {sessions.map((session) => (
                <SessionEntry key={session.id} session={session} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {query.hasNextPage && (
        <button className="button" onClick={loadMore}>
          Show more
        </button>
      )}
    </Section>
  );
}
