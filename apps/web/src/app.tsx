import { QueryClientProvider } from '@tanstack/react-query';
import { useMemo, useState, type ReactNode } from 'react';
import { Router } from 'wouter';
import { createQueryClient } from './data/query-client.js';
import { BASE_PATH } from './navigation/links.js';
import { SessionContext } from './session/context.js';
import { forgetToken } from './session/kept-token.js';
import { signOutOtherTabs, type SessionStart } from './session/session.js';
import { SignIn } from './session/sign-in.js';
import { Shell } from './shell/shell.js';

export function App({ start }: { start: SessionStart }): ReactNode {
  const [{ session, error }, setStart] = useState(start);
  // Each session has a cache of its own, so nothing that one token saw is shown to the next.
  const signedIn = useMemo(() => {
    if (!session) return undefined;
    const signOut = (cause?: Error): void => {
      forgetToken();
      if (!cause) signOutOtherTabs();
      setStart({ error: cause });
    };
    return { context: { ...session, signOut }, queries: createQueryClient(signOut) };
  }, [session]);

  if (!signedIn) return <SignIn error={error} onAttempt={setStart} />;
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
