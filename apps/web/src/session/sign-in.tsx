import './sign-in.css';
import { useEffect, useState, type ReactNode } from 'react';
import { Brand } from '../shell/brand.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { signIn, type SessionStart } from './session.js';
import { anonymousClient, goToProvider } from './sso.js';

interface Props {
  error?: Error;
  onAttempt: (outcome: SessionStart) => void;
}

/** Also when the server cannot say: the button then tells why. */
function useOffersSso(): boolean {
  const [offers, setOffers] = useState(false);
  useEffect(() => {
    void anonymousClient()
      .sessions.ssoStatus()
      .then(
        ({ enabled }) => setOffers(enabled),
        () => setOffers(true),
      );
  }, []);
  return offers;
}

export function SignIn({ error, onAttempt }: Props): ReactNode {
  const [token, setToken] = useState('');
  const offersSso = useOffersSso();
  return (
    <main className="sign-in">
      <title>Sign in · tfledger</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          void signIn(token).then(onAttempt);
        }}
      >
        <Brand />
        <h1>Sign in</h1>
        {error && <ErrorNotice error={error} />}
        {offersSso && (
          <button
            type="button"
            className="button primary"
            onClick={() => void goToProvider().catch((cause: Error) => onAttempt({ error: cause }))}
          >
            Continue with single sign-on
          </button>
        )}
        <p className="muted">
          {offersSso ? 'Or run' : 'Run'} <code>tfledger ui</code> to open this page signed in, or paste a
          token.
        </p>
        <label className="field">
          Token
          <input
            type="password"
            autoComplete="off"
            autoFocus
            required
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
        </label>
        <button className={offersSso ? 'button' : 'button primary'}>Sign in</button>
      </form>
    </main>
  );
}
