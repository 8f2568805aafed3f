/** How a caller should react. The server maps these to HTTP statuses, in one place. */
export type ErrorKind =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'too-large'
  | 'rate-limited'
  | 'unavailable'
  | 'internal';

export interface ErrorDetails {
  /** What the user can do about it, as a sentence. */
  readonly remedy?: string;
  readonly cause?: unknown;
}

/** An expected failure. Its text reaches users and logs, so it never holds an attribute value. */
export class LedgerError extends Error {
  override readonly name: string = 'LedgerError';
  readonly remedy: string | undefined;

  constructor(
    readonly kind: ErrorKind,
    /** Stable and snake_case: programs match on it. */
    readonly code: string,
    message: string,
    details: ErrorDetails = {},
  ) {
    super(message, { cause: details.cause });
    this.remedy = details.remedy;
  }
}

/** Whether the error has one of the codes. Node's own, such as ENOENT, count too. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return (
    typeof error === 'object' && error !== null && 'code' in error && codes.includes(error.code as string)
  );
}

/** For `catch`: what to go on with when the server is older than the route. Any other failure stands. */
export function onOlderServer<Value>(fallback: Value): (error: unknown) => Value {
  return (error) => {
    if (hasCode(error, 'unknown_route')) return fallback;
    throw error;
  };
}

/** For a reading whose failure, whatever its cause, only means that there is nothing to be had. */
export function orUndefined<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
