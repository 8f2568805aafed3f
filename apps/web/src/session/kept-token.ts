const TOKEN_KEY = 'tfledger-token';

/** The time of the last sign-out: the browser's in local storage, and the one before its sign-in in a tab's. */
const SIGN_OUT_KEY = 'tfledger-signed-out';

function lastSignOut(storage: Storage): string {
  return storage.getItem(SIGN_OUT_KEY) ?? '';
}

export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
  sessionStorage.setItem(SIGN_OUT_KEY, lastSignOut(localStorage));
}

/** This tab's token, unless any tab has signed out since it was kept. */
export function keptToken(): string | null {
  return lastSignOut(sessionStorage) === lastSignOut(localStorage) ? sessionStorage.getItem(TOKEN_KEY) : null;
}

/** Also a token that a sign-out has ended. */
export function holdsToken(): boolean {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

export function forgetToken(): void {
  sessionStorage.removeItem(TOKEN_KEY);
  sessionStorage.removeItem(SIGN_OUT_KEY);
}

/** For the tabs that cannot be told, being closed or on another site. */
export function noteSignOut(): void {
  localStorage.setItem(SIGN_OUT_KEY, String(Date.now()));
}
