import type { SignInCode } from '#contract';
import type { Principal } from '#core';
import type { Ledger } from '#store';
import { badSignInCode, decideSignIn, signInAggregate, signInStream } from './domain/sign-in.js';
import { seal, unseal } from './sealed.js';
import { tokenForBrowser } from './sessions.js';

const PURPOSE = 'sign-in code';
const LIFETIME_MS = 5 * 60_000;

interface SealedSignIn {
  readonly id: string;
  readonly actor: string;
  readonly token: string;
  readonly expiresAt: string;
}

/** A browser keeps the URLs that it opens, so it gets the token through a code that works once. */
export function offerSignIn(ledger: Ledger, { actor }: Principal, token: string): SignInCode {
  const expiresAt = new Date(ledger.clock().getTime() + LIFETIME_MS).toISOString();
  const sealed: SealedSignIn = { id: ledger.newId(), actor, token, expiresAt };
  return { code: seal(ledger, PURPOSE, sealed), expiresAt };
}

/** Spends the code, and returns a token for whoever made it. */
export async function redeemSignIn(ledger: Ledger, code: string): Promise<string> {
  const sealed = unseal<SealedSignIn>(ledger, PURPOSE, code);
  if (!sealed) throw badSignInCode();
  const { id, actor, token } = sealed;
  await ledger.journal.commit(signInStream(id), signInAggregate, { actor }, decideSignIn);
  return tokenForBrowser(ledger, token);
}
