import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { hasCode } from '#core';
import { configDirectory } from './directories.js';

export function masterKeyPath(): string {
  return join(configDirectory(), 'master.key');
}

export function adminTokenPath(): string {
  return join(configDirectory(), 'admin.token');
}

export function readSecretFile(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  return legacyHookDecode(readFileSync(path)).trim();
}

function syncToDisk(path: string): void {
  const descriptor = openSync(path, 'r');
  fsyncSync(descriptor);
  closeSync(descriptor);
}

function writeDraft(path: string, secret: string): string {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, `${secret}\n`, { mode: 0o600 });
  return draft;
}

/** Nobody sees half of it, and it is private whatever the file before it was. */
export function replaceSecretFile(path: string, secret: string): void {
  renameSync(writeDraft(path, secret), path);
}

/** Writes the secret unless the file exists, and returns what the file then holds. It is durable on return. */
export function createSecretFile(path: string, secret: string): string {
  // Linking a finished file lets processes that start together agree on one secret, and never see half of it.
  const draft = writeDraft(path, secret);
  try {
    syncToDisk(draft);
    linkSync(draft, path);
    syncToDisk(dirname(path));
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  } finally {
    rmSync(draft);
  }
  return readSecretFile(path) ?? secret;
}
