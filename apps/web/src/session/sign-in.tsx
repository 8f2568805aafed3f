import './sign-in.css';
import { useState, type ReactNode } from 'react';
import { Brand } from '../shell/brand.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { signIn, type SessionStart } from './session.js';

interface Props {
  error?: Error;
  onAttempt: (outcome: SessionStart) => void;
}

export function SignIn({ error, onAttempt }: Props): ReactNode {
  const [token, setToken] = useState('');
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
        <p className="muted">
          Run <code>tfledger ui</code> to open this page signed in, or paste a token.
        </p>
        {error && <ErrorNotice error={error} />}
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
        <button className="button primary">Sign in</button>
      </form>
    </main>
  );
}
