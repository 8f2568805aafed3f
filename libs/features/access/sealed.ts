import { createHmac } from 'node:crypto';
import { decrypt, encrypt, type Ledger } from '#store';

/** The same on every server of a store. */
export function keyFor({ keyring }: Ledger, purpose: string): Buffer {
  return createHmac('sha256', keyring.chainKey).update(purpose).digest();
}

/** For a client to hand back to any server. Nothing is stored, so a stranger's requests cannot grow the log. */
export function seal(ledger: Ledger, purpose: string, content: object): string {
  return encrypt(keyFor(ledger, purpose), purpose, Buffer.from(JSON.stringify(content))).toString(
    'base64url',
  );
}

/** Undefined unless this store sealed it for this purpose, and its time is not up. */
export function unseal<Content extends { readonly expiresAt: string }>(
  ledger: Ledger,
  purpose: string,
  sealed: string,
): Content | undefined {
  const opened = decrypt(keyFor(ledger, purpose), purpose, Buffer.from(sealed, 'base64url'));
  const content = opened && (JSON.parse(opened.toString()) as Content);
  return content && ledger.clock() <= new Date(content.expiresAt) ? content : undefined;
}
