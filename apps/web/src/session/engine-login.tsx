import './sign-in.css';
import { useState, type ReactNode } from 'react';
import { Brand } from '../shell/brand.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { formatZonedTime } from '../ui/format.js';
import { Grants } from '../ui/grants.js';
import { Notice } from '../ui/notice.js';
import type { Session } from './session.js';

/** The server checks the address, so the code goes only to an engine on this machine. */
async function returnToEngine({ client }: Session, query: URLSearchParams): Promise<void> {
  const [challenge, redirectUri] = [query.get('code_challenge') ?? '', query.get('redirect_uri') ?? ''];
  const { code } = await client.sessions.approveEngineLogin({ challenge, redirectUri });
  location.assign(`${redirectUri}?${new URLSearchParams({ code, state: query.get('state') ?? '' })}`);
}

/** Where `terraform login` and `tofu login` send the browser. An error stays here: sent back, it would leave the engine waiting. */
export function EngineLogin({ session }: { session: Session & { signOut: () => void } }): ReactNode {
  const [error, setError] = useState<Error>();
  const { actor, grants = [], session: own } = session.identity;
  return (
    <main className="sign-in">
      <title>Sign an engine in · tfledger</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          void returnToEngine(session, new URLSearchParams(location.search)).catch(setError);
        }}
      >
        <Brand />
        <h1>Sign Terraform or OpenTofu in</h1>
        {error && <ErrorNotice error={error} />}
        <p>
          It will act as <strong className="wrap">{actor}</strong>: <Grants grants={grants} />.
        </p>
        <p className="muted">
          Its token lasts{' '}
          {own ? `until ${formatZonedTime(own.expiresAt)}` : 'as long as yours, and 30 days at most'}, unless
          it is revoked.
        </p>
        <Notice tone="warn">
          Go on only if you have just run <code>terraform login</code> or <code>tofu login</code> on this
          machine.
        </Notice>
        <button className="button primary">Sign it in</button>
        <button type="button" className="button" onClick={session.signOut}>
          Use another account
        </button>
      </form>
    </main>
  );
}
