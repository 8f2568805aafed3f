import { createHmac } from 'node:crypto';
import type { Ledger } from '#store';
import type { RunHead } from './domain/head.js';
import { runsOf, type LoadedRun } from './run-streams.js';

/** Derived from the state's keys, so that there is nothing more to keep and erasing the state erases it. */
async function derivedKey(ledger: Ledger, head: RunHead, purpose: string): Promise<Buffer> {
  const vault = await runsOf(ledger).vault(head);
  return Buffer.concat(
    [0, 1].map((half) => Buffer.from(vault.fingerprint(`key:${half}:${purpose}`), 'base64url')),
  );
}

export function spoolKey(ledger: Ledger, { id, head }: LoadedRun): Promise<Buffer> {
  return derivedKey(ledger, head, `spool:${id}`);
}

export function writeOnlyKey(ledger: Ledger, { head }: LoadedRun): Promise<Buffer> {
  return derivedKey(ledger, head, 'write-only');
}

/** Keyed for the whole store, so that a plan is recognised on whichever state it is applied to. */
export function planDigest({ keyring }: Ledger, sha256: string): string {
  return createHmac('sha256', keyring.searchKey).update(`plan:${sha256}`).digest('base64url');
}
