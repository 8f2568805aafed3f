import { createContext, use } from 'react';
import { mayEverywhere, mayOn, scopesWith, type Permission } from '#client';
import { useView } from '../navigation/use-view.js';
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

/** On the state in view, or without one on any. It only decides what is offered: the server checks every request itself. */
function useMay(permission: Permission): boolean {
  const { identity } = useSession();
  const state = useView().text('state')?.normalize('NFC');
  return state === undefined
    ? scopesWith(identity, permission).length > 0
    : mayOn(identity, permission, state);
}

export function useIsAdmin(): boolean {
  return useMay('administer');
}

/** A check applies to states that a scoped admin cannot see. */
export function useMayChangeChecks(): boolean {
  return mayEverywhere(useSession().identity, 'administer');
}

export function useMayWrite(): boolean {
  return useMay('write');
}
