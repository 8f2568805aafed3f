import { createHmac, randomBytes } from 'node:crypto';
import { LedgerError } from '#core';
import type { Ledger } from '#store';
import { keyFor } from './sealed.js';
import { sessionIdOf } from './sessions.js';

/** 32 characters, without those that are taken for one another. */
const ALPHABET = 'ABCDEFGHJKLMNPQRSTUVWXYZ23456789';
const RANDOM_LENGTH = 9;
const CHECK_LENGTH = 3;
const MINUTE_MS = 60_000;
const LIFETIME_MINUTES = 10;

/** What a person types to sign a terminal in. It ends in a keyed check of itself and its minute, so it need not be stored. */
export interface UserCode {
  readonly text: string;
  /** Of the session that it leads to. */
  readonly sessionId: string;
  readonly expiresAt: string;
}

function spelled(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => ALPHABET[byte % ALPHABET.length]).join('');
}

function minuteOf({ clock }: Ledger): number {
  return Math.floor(clock().getTime() / MINUTE_MS);
}

function codeOf(ledger: Ledger, random: string, minute: number): UserCode {
  const digest = createHmac('sha256', keyFor(ledger, 'user code')).update(`${minute} ${random}`).digest();
  return {
    text: (random + spelled(digest.subarray(0, CHECK_LENGTH))).replace(/.{4}(?=.)/g, '$&-'),
    sessionId: sessionIdOf(digest),
    expiresAt: new Date((minute + 1 + LIFETIME_MINUTES) * MINUTE_MS).toISOString(),
  };
}

export function newUserCode(ledger: Ledger): UserCode {
  return codeOf(ledger, spelled(randomBytes(RANDOM_LENGTH)), minuteOf(ledger));
}

const bare = (text: string): string => text.toUpperCase().replace(/[\s\p{Pd}]/gu, '');

export function readUserCode(ledger: Ledger, typed: string): UserCode {
  const [given, now] = [bare(typed), minuteOf(ledger)];
  // The server that made it may be a little ahead of this one.
  for (let minute = now + 1; minute >= now - LIFETIME_MINUTES; minute--) {
    const code = codeOf(ledger, given.slice(0, RANDOM_LENGTH), minute);
    if (bare(code.text) === given) return code;
  }
  throw new LedgerError('invalid', 'bad_user_code', 'The code is mistyped or has expired.', {
    remedy: 'Compare it with the terminal, or get a new one with: tfledger login',
  });
}
