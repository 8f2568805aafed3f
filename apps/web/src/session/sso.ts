import { LedgerClient, LedgerError, type SsoOutcome } from '#client';
import { BASE_PATH, SERVER_URL } from '../navigation/links.js';

const PENDING_KEY = 'tfledger-sso';

interface Pending {
  readonly flow: string;
  /** The view to come back to. */
  readonly from: string;
}

export function anonymousClient(): LedgerClient {
  return new LedgerClient({ url: SERVER_URL, token: '' });
}

export function isLoginPage(): boolean {
  return location.pathname === `${BASE_PATH}/login`;
}

export function isAuthorizePage(): boolean {
  return location.pathname === `${BASE_PATH}/authorize`;
}

export function isBackFromProvider(): boolean {
  return location.pathname === `${BASE_PATH}/callback`;
}

/** Only this tab keeps the flow, so a link to someone else's sign-in signs nobody in. */
export async function goToProvider(userCode?: string): Promise<void> {
  const { url, flow } = await anonymousClient().sessions.beginSso({ userCode });
  const pending: Pending = { flow, from: location.pathname + location.search };
  sessionStorage.setItem(PENDING_KEY, JSON.stringify(pending));
  location.assign(url);
}

export async function comeBackFromProvider(): Promise<SsoOutcome> {
  const response = location.search;
  const pending = JSON.parse(sessionStorage.getItem(PENDING_KEY) ?? 'null') as Pending | null;
  sessionStorage.removeItem(PENDING_KEY);
  history.replaceState(null, '', pending?.from ?? `${BASE_PATH}/`);
  if (pending) return anonymousClient().sessions.finishSso({ flow: pending.flow, response });
  const message = 'This sign-in began in another tab, or under another address of the server.';
  throw new LedgerError('invalid', 'sign_in_elsewhere', message, { remedy: 'Sign in again from here.' });
}
