import { LedgerError, type Aggregate, type DomainEvent } from '#core';

export type SignedIn = DomainEvent<'SignedIn'>;

/** Each code has a stream of its own, whose one event spends it on every server. */
export function signInStream(codeId: string): string {
  return `signin-${codeId}`;
}

export const signInAggregate: Aggregate<{ readonly spent: boolean }, SignedIn> = {
  initial: { spent: false },
  evolve: () => ({ spent: true }),
  loading: 'tail',
};

export function badSignInCode(): LedgerError {
  return new LedgerError('unauthenticated', 'bad_sign_in_code', 'The sign-in link was used or has expired.', {
    remedy: 'Get a new one with: tfledger ui',
  });
}

export function decideSignIn({ spent }: { readonly spent: boolean }): SignedIn[] {
  if (spent) throw badSignInCode();
  return [{ type: 'SignedIn', data: {} }];
}
