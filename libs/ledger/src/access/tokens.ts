import { createHmac, randomBytes } from 'node:crypto';
import type { Principal } from '#core';
import {
  ACCESS_STREAM,
  accessAggregate,
  decideIssue,
  decideRevoke,
  type ActiveTokens,
  type TokenGrant,
} from '#domain';
import type { Journal } from '../journal.js';

/** The prefix lets secret scanners recognise a leaked token. */
export function newToken(): string {
  return `tfl_${randomBytes(32).toString('base64url')}`;
}

/** Issued tokens, read from their stream on every use, so that a revocation holds at once on every server. */
export class Tokens {
  constructor(
    private readonly journal: Journal,
    private readonly hashKey: Buffer,
  ) {}

  /** Keyed, so that someone who can write to the store still cannot plant a token. */
  hash(token: string): string {
    return createHmac('sha256', this.hashKey).update(`token:${token}`).digest('base64url');
  }

  async list(): Promise<ActiveTokens> {
    return (await this.journal.load(ACCESS_STREAM, accessAggregate)).head;
  }

  /** Returns the token, which is not stored and cannot be shown again. */
  async issue({ actor }: Principal, grant: Omit<TokenGrant, 'hash'>): Promise<string> {
    const token = newToken();
    await this.journal.commit(ACCESS_STREAM, accessAggregate, { actor }, (tokens) =>
      decideIssue(tokens, { ...grant, hash: this.hash(token) }),
    );
    return token;
  }

  async revoke({ actor }: Principal, name: string): Promise<void> {
    await this.journal.commit(ACCESS_STREAM, accessAggregate, { actor }, (tokens) =>
      decideRevoke(tokens, name),
    );
  }
}
