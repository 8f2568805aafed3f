import type { CreatedToken, CreateToken } from '#contract';
import { EVERY_STATE, grantsOf, LedgerError, storedGrants, type Principal } from '#core';
import type { Ledger } from '#store';
import { parseExpiry } from './expiry.js';
import { issueToken } from './tokens.js';

/** Where people sign in, an actor with `@` must mean that the provider vouched for it. */
export function refuseNameOfPerson(name: string): void {
  if (!name.includes('@')) return;
  throw new LedgerError('invalid', 'token_name_is_email', `A token named ${name} would pass for a person.`, {
    remedy: 'Choose a name without @. People sign in with: tfledger login',
  });
}

export async function createToken(
  ledger: Ledger,
  caller: Principal,
  { name, role, scope = EVERY_STATE, moreGrants = [], expires }: CreateToken,
): Promise<CreatedToken> {
  const expiresAt = expires === undefined ? undefined : parseExpiry(expires, ledger.clock());
  const given = [{ role, scope }, ...moreGrants].map((one) => ({
    ...one,
    scope: one.scope.normalize('NFC'),
  }));
  const grant = { name, ...storedGrants(given), expiresAt };
  return { ...grant, grants: grantsOf(grant), token: await issueToken(ledger, caller, grant) };
}
