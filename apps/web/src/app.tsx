import { QueryClientProvider } from '@tanstack/react-query';
import { useMemo, useState, type ReactNode } from 'react';
import { Router } from 'wouter';
import { createQueryClient } from './data/query-client.js';
import { BASE_PATH } from './navigation/links.js';
import { SessionContext } from './session/context.js';
import { EngineLogin } from './session/engine-login.js';
import { forgetToken, holdsToken } from './session/kept-token.js';
import { endOnServer, signOutOtherTabs, type SessionStart } from './session/session.js';
import { SignIn } from './session/sign-in.js';
import { isAuthorizePage, isLoginPage } from './session/sso.js';
import { TerminalLogin } from './session/terminal-login.js';
import { Shell } from './shell/shell.js';

export function App({ start }: { start: SessionStart }): ReactNode {
  const [{ session, error }, setStart] = useState(start);
  // Each session has a cache of its own, so nothing that one token saw is shown to the next.
  const signedIn = useMemo(() => {
    if (!session) return undefined;
    const signOut = (): void => {
      forgetToken();
      signOutOtherTabs();
      setStart({});
      void endOnServer(session).then((failure) => failure && setStart((now) => ({ ...now, error: failure })));
    };
    const onRefused = (cause: Error): void => {
      // Requests that were on their way at the sign-out are refused too, which is no news.
      if (!holdsToken()) return;
      forgetToken();
      setStart({ error: cause });
    };
    return { context: { ...session, signOut }, queries: createQueryClient(onRefused) };
  }, [session]);

  if (isLoginPage()) return <TerminalLogin start={start} />;
  if (!signedIn) return <SignIn error={error} onAttempt={setStart} />;
  if (isAuthorizePage()) return <EngineLogin session={signedIn.context} />;
  return (
    <SessionContext value={signedIn.context}>
      <QueryClientProvider client={signedIn.queries}>
        <Router base={BASE_PATH}>
          <Shell />
        </Router>
      </QueryClientProvider>
    </SessionContext>
  );
}
