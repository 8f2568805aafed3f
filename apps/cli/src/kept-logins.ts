import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { configDirectory, readSecretFile, replaceSecretFile } from '#local';

/** A file for each server, so that a token goes to no other, and two logins at once lose neither. */
function loginPath(url: string): string {
  const { origin, pathname } = URL.canParse(url) ? new URL(url) : { origin: url, pathname: '' };
  const server = origin.replace(/\/\/localhost(?=:|$)/, '//127.0.0.1') + pathname.replace(/\/$/, '');
  const digest = createHash('sha256').update(server).digest('hex').slice(0, 32);
  return join(configDirectory(), 'logins', `${digest}.token`);
}

export function keptLogin(url: string): string | undefined {
  return readSecretFile(loginPath(url)) || undefined;
}

export function keepLogin(url: string, token: string): void {
  replaceSecretFile(loginPath(url), token);
}

export function forgetLogin(url: string): void {
  rmSync(loginPath(url), { force: true });
}
