import { createHmac, randomBytes } from 'node:crypto';
import type { Principal } from '#core';
import type { Ledger } from '#store';
import {
  ACCESS_STREAM,
  accessAggregate,
  decideIssue,
  decideRevoke,
  type ActiveTokens,
  type TokenGrant,
} from './domain/tokens.js';

/** The prefix lets secret scanners recognise a leaked token. */
export function newToken(): string {
  return `tfl_${randomBytes(32).toString('base64url')}`;
}

/** Keyed, so that someone who can write to the store still cannot plant a token. */
export function hashToken({ keyring }: Ledger, token: string): string {
  return createHmac('sha256', keyring.chainKey).update(`token:${token}`).digest('base64url');
}

/** Read from their stream on every use, so that a revocation holds at once on every server. */
export async function activeTokens({ journal }: Ledger): Promise<ActiveTokens> {
  return (await journal.load(ACCESS_STREAM, accessAggregate)).head;
}

/** Returns the token, which is not stored and cannot be shown again. */
export async function issueToken(
  ledger: Ledger,
  { actor }: Principal,
  grant: Omit<TokenGrant, 'hash'>,
): Promise<string> {
  const token = newToken();
  await ledger.journal.commit(ACCESS_STREAM, accessAggregate, { actor }, (tokens) =>
    decideIssue(tokens, { ...grant, hash: hashToken(ledger, token) }),
  );
  return token;
}

export async function revokeToken({ journal }: Ledger, { actor }: Principal, name: string): Promise<void> {
  await journal.commit(ACCESS_STREAM, accessAggregate, { actor }, (tokens) => decideRevoke(tokens, name));
}
