/** The user's own token, which may be replaced while a command runs. */
export interface TokenSource {
  /** One that is valid now. Ask again for each use. */
  current(): Promise<string>;
  /** Tells `listener` of every token, those already given out included. */
  watch(listener: (token: string) => void): void;
}

export function fixedToken(token: string): TokenSource {
  return { current: () => Promise.resolve(token), watch: (listener) => listener(token) };
}
