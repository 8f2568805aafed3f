import { createContext, use } from 'react';
import type { Session } from './session.js';

interface OpenSession extends Session {
  readonly signOut: () => void;
}

export const SessionContext = createContext<OpenSession | undefined>(undefined);

export function useSession(): OpenSession {
  const session = use(SessionContext);
  if (!session) throw new Error('This component needs a session');
  return session;
}

export function useIsAdmin(): boolean {
  return useSession().identity.role === 'admin';
}

/** A check applies to states that a scoped admin cannot see. */
export function useMayChangeChecks(): boolean {
  const { role, scope } = useSession().identity;
  return role === 'admin' && scope === '*';
}

/** Only decides what is offered. The server checks every request itself. */
export function useMayWrite(): boolean {
  const { role } = useSession().identity;
  return role === 'writer' || role === 'admin';
}
