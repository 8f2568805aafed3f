import { createHmac } from 'node:crypto';

/** The runner and the server must agree on this. `key` is the session's `fingerprintKey`. */
export function configurationFingerprint(key: Uint8Array): (text: string) => string {
  return (text) => createHmac('sha256', key).update(`configuration:${text}`).digest('base64url').slice(0, 16);
}
