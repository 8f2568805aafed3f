import { createHmac } from 'node:crypto';
import type { SignInCode } from '#contract';
import type { Principal } from '#core';
import { decrypt, encrypt, type Ledger } from '#store';
import { badSignInCode, decideSignIn, signInAggregate, signInStream } from './domain/sign-in.js';

const PURPOSE = 'sign-in code';
const LIFETIME_MS = 5 * 60_000;

interface SealedSignIn {
  readonly id: string;
  readonly actor: string;
  readonly token: string;
  readonly expiresAt: string;
}

function codeKey({ keyring }: Ledger): Buffer {
  return createHmac('sha256', keyring.chainKey).update(PURPOSE).digest();
}

/** A browser keeps the URLs that it opens, so it gets the token through a code that works once. */
export function offerSignIn(ledger: Ledger, { actor }: Principal, token: string): SignInCode {
  const expiresAt = new Date(ledger.clock().getTime() + LIFETIME_MS).toISOString();
  const sealed: SealedSignIn = { id: ledger.newId(), actor, token, expiresAt };
  const code = encrypt(codeKey(ledger), PURPOSE, Buffer.from(JSON.stringify(sealed)));
  return { code: code.toString('base64url'), expiresAt };
}

/** Spends the code, and returns the token that it was made with. */
export async function redeemSignIn(ledger: Ledger, code: string): Promise<string> {
  const opened = decrypt(codeKey(ledger), PURPOSE, Buffer.from(code, 'base64url'));
  if (!opened) throw badSignInCode();
  const { id, actor, token, expiresAt } = JSON.parse(opened.toString()) as SealedSignIn;
  if (ledger.clock() > new Date(expiresAt)) throw badSignInCode();
  await ledger.journal.commit(signInStream(id), signInAggregate, { actor }, decideSignIn);
  return token;
}
