import type { Role } from '#core';

/** The caller, as the server sees it. */
export interface Identity {
  readonly actor: string;
  readonly role: Role;
  readonly scope: string;
}

export interface CreateToken {
  /** The actor on the token's events. */
  readonly name: string;
  readonly role: Role;
  /** A glob over state names; `*` by default. */
  readonly scope?: string;
  /** A lifetime such as `90d`, or a time. Never by default. */
  readonly expires?: string;
}

export interface TokenSummary extends Omit<CreateToken, 'expires'> {
  readonly scope: string;
  readonly expiresAt?: string;
  readonly createdAt: string;
  readonly createdBy: string;
}

export interface CreatedToken extends Omit<TokenSummary, 'createdAt' | 'createdBy'> {
  /** Shown this once. */
  readonly token: string;
}

/** Stands for the caller's token in a link to the web UI. It works once. */
export interface SignInCode {
  readonly code: string;
  readonly expiresAt: string;
}

export interface SignIn {
  readonly token: string;
}
