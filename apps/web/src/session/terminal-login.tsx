import './sign-in.css';
import { useState, type ReactNode } from 'react';
import { Brand } from '../shell/brand.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { Notice } from '../ui/notice.js';
import type { SessionStart } from './session.js';
import { goToProvider } from './sso.js';

/** The code is typed and never taken from the link, so that one click cannot sign a stranger's terminal in. */
export function TerminalLogin({ start }: { start: SessionStart }): ReactNode {
  const [code, setCode] = useState('');
  const [error, setError] = useState(start.error);
  return (
    <main className="sign-in">
      <title>Sign a terminal in · tfledger</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          void goToProvider(code).catch(setError);
        }}
      >
        <Brand />
        <h1>Sign a terminal in</h1>
        {start.terminalOf ? (
          <Notice tone="good" role="status">
            The terminal is signed in as {start.terminalOf}. You can close this tab.
          </Notice>
        ) : (
          <>
            {error && <ErrorNotice error={error} />}
            <label className="field">
              Code
              <input
                autoComplete="off"
                autoCapitalize="characters"
                autoFocus
                required
                maxLength={100}
                spellCheck={false}
                placeholder="XXXX-XXXX-XXXX"
                value={code}
                onChange={(event) => setCode(event.target.value)}
              />
            </label>
            <Notice tone="warn">
              Enter only a code that your own <code>tfledger login</code> shows. Whoever has that terminal
              will act in your name.
            </Notice>
            <button className="button primary">Continue with single sign-on</button>
          </>
        )}
      </form>
    </main>
  );
}
