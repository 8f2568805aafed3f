import { LedgerClient, LedgerError, type Identity } from '#client';
import { noteUnread } from '../data/unread.js';
import { SERVER_URL } from '../navigation/links.js';
import { forgetToken, holdsToken, keepToken, keptToken, noteSignOut } from './kept-token.js';
import { refusesToken } from './refusal.js';
import { anonymousClient, comeBackFromProvider, isBackFromProvider, isLoginPage } from './sso.js';

const ASK = 'ask';
const SIGN_OUT = 'sign-out';
const ANSWER_TIMEOUT_MS = 200;

export interface Session {
  readonly client: LedgerClient;
  readonly identity: Identity;
}

export interface SessionStart {
  readonly session?: Session;
  /** Why signing in failed, if it was tried. */
  readonly error?: Error;
  /** Who has just signed a terminal in, and not this browser. */
  readonly terminalOf?: string;
}

let signOutsHeard = 0;

function leave(): void {
  forgetToken();
  location.reload();
}

// A page that Back brings out of the browser's cache has heard nothing meanwhile.
addEventListener('pageshow', ({ persisted }) => persisted && !keptToken() && leave());

/** The token is kept until the tab closes. Open tabs pass it to a new one, so that links open signed in. */
const otherTabs = new BroadcastChannel('tfledger-token');
otherTabs.addEventListener('message', ({ data }) => {
  const token = keptToken();
  if (data === ASK && token) otherTabs.postMessage({ token });
  if (data === SIGN_OUT) signOutsHeard++;
  if (data === SIGN_OUT && holdsToken()) leave();
});

function tokenOfOtherTabs(): Promise<string> {
  return new Promise((resolve) => {
    otherTabs.addEventListener('message', ({ data }: MessageEvent<{ token?: string }>) => {
      if (data.token) resolve(data.token);
    });
    otherTabs.postMessage(ASK);
  });
}

/** There may be no other tab, so the wait is short. A busy tab answers after it, and still counts. */
async function signInByOtherTabs(): Promise<SessionStart | undefined> {
  const answer = tokenOfOtherTabs();
  const silence = new Promise<undefined>((resolve) => setTimeout(resolve, ANSWER_TIMEOUT_MS));
  const token = await Promise.race([answer, silence]);
  if (token) return signIn(token);
  void answer.then(async (lateToken) => {
    if (!keptToken() && (await signIn(lateToken)).session) location.reload();
  });
  return undefined;
}

/** A tab that stayed signed in would pass its token to this one again. */
export function signOutOtherTabs(): void {
  noteSignOut();
  otherTabs.postMessage(SIGN_OUT);
}

/** Resolves to an error if the session may still be in force. A token has none. */
export async function endOnServer({ client, identity }: Session): Promise<Error | undefined> {
  try {
    if (identity.session) await client.sessions.signOut();
    return undefined;
  } catch (cause) {
    if (refusesToken(cause)) return undefined;
    const message = 'This browser has forgotten the session, but the server could not be told to end it.';
    const remedy = 'Sign in again and revoke it on your account page, or let it expire.';
    return new LedgerError('unavailable', 'sign_out_failed', message, { remedy, cause });
  }
}

export async function signIn(token: string): Promise<SessionStart> {
  try {
    const client = new LedgerClient({ url: SERVER_URL, token, onUnread: noteUnread });
    const heardBefore = signOutsHeard;
    const identity = await client.access.identity();
    if (signOutsHeard > heardBefore) return {};
    keepToken(token);
    return { session: { client, identity } };
  } catch (error) {
    if (refusesToken(error)) forgetToken();
    return { error: error as Error };
  }
}

function codeInUrl(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get('sign-in');
}

async function signInByProvider(): Promise<SessionStart> {
  try {
    const { actor, token } = await comeBackFromProvider();
    return token === undefined ? { terminalOf: actor } : await signIn(token);
  } catch (error) {
    return { error: error as Error };
  }
}

/** By the provider's answer, the code of a `tfledger ui` link, or else a token that this browser already has. */
export async function restoreSession(): Promise<SessionStart> {
  // Pasting a link into a tab that shows the same view does not load the page again.
  addEventListener('hashchange', () => codeInUrl() !== null && location.reload());
  if (isBackFromProvider()) return signInByProvider();
  if (isLoginPage()) return {};
  const code = codeInUrl();
  let error: Error | undefined;
  if (code !== null) {
    history.replaceState(null, '', location.pathname + location.search);
    try {
      const { token } = await anonymousClient().access.signIn(code);
      return await signIn(token);
    } catch (cause) {
      error = cause as Error;
    }
  }
  const token = keptToken();
  if (!token) forgetToken();
  return (await (token ? signIn(token) : signInByOtherTabs())) ?? { error };
}
