/** One page of a list. Pass `nextCursor` as `cursor` for the next; a page may be empty before the last. */
export interface Page<Item> {
  readonly items: Item[];
  readonly nextCursor: string | null;
}

/** The body of every error, as `application/problem+json`. */
export interface Problem {
  readonly title: string;
  readonly status: number;
  /** Stable: match on this. */
  readonly code: string;
  readonly detail: string;
  readonly remedy?: string;
}

export interface Health {
  readonly status: 'ok';
  /** Differs between server processes. */
  readonly instance: string;
}

/** Stands in for a secret, or for the secret part of a string. */
export const REDACTED = '(sensitive)';
