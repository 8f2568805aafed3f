import { useEffect, useState } from 'react';

/**
 * Whether this tab may hold a stream open. A browser has six connections to a host for all its tabs, so only
 * the tab that was last shown or focused does. Web Locks would not do: a page on plain http has none.
 */
export function useStreamTurn(hidden: boolean): boolean {
  const [hasTurn, setHasTurn] = useState(true);
  useEffect(() => {
    if (hidden) return undefined;
    const otherTabs = new BroadcastChannel('tfledger-stream');
    otherTabs.addEventListener('message', () => setHasTurn(false));
    const take = (): void => {
      otherTabs.postMessage('taken');
      setHasTurn(true);
    };
    take();
    addEventListener('focus', take);
    return () => {
      removeEventListener('focus', take);
      otherTabs.close();
    };
  }, [hidden]);
  return hasTurn;
}
