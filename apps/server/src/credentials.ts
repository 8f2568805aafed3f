import { randomBytes } from 'node:crypto';
import { LedgerError } from '#core';
import { newToken } from '#features/access';
import { adminTokenPath, createSecretFile, masterKeyPath, readSecretFile, type Environment } from '#local';
import { KEY_BYTES, type MasterKeySource } from '#store';
import { badSetting } from './settings.js';

const MIN_ADMIN_TOKEN_LENGTH = 16;

function parseMasterKey(text: string, source: string): Buffer {
  const key = Buffer.from(text, 'base64');
  if (key.length === KEY_BYTES && /^[\w+/-]+=*$/.test(text)) return key;
  throw badSetting(
    `The master key in ${source} is not ${KEY_BYTES} bytes in base64.`,
    `Copy the key again or, for a new store, make one with: openssl rand -base64 ${KEY_BYTES}`,
  );
}

export function masterKeySource(env: Environment): MasterKeySource {
  return (store) => {
    const given = env.TFLEDGER_MASTER_KEY?.trim();
    if (given) return parseMasterKey(given, 'TFLEDGER_MASTER_KEY');
    const path = masterKeyPath();
    const saved = readSecretFile(path);
    if (saved !== undefined) return parseMasterKey(saved, path);
    if (store === 'new')
      return parseMasterKey(createSecretFile(path, randomBytes(KEY_BYTES).toString('base64')), path);
    throw new LedgerError(
      'internal',
      'missing_master_key',
      'The store is encrypted, and its master key is missing.',
      {
        remedy: `Set TFLEDGER_MASTER_KEY, or put the key back in ${path}. A new key would not open the store.`,
      },
    );
  };
}

export function readNewMasterKey(env: Environment): Buffer | undefined {
  const given = env.TFLEDGER_NEW_MASTER_KEY?.trim();
  return given ? parseMasterKey(given, 'TFLEDGER_NEW_MASTER_KEY') : undefined;
}

export function readAdminToken(env: Environment): string {
  const path = adminTokenPath();
  const token =
    env.TFLEDGER_ADMIN_TOKEN?.trim() || (readSecretFile(path) ?? createSecretFile(path, newToken()));
  if (token.length > 0) return token;
  throw badSetting(`${path} is empty.`, 'Remove it to get a new admin token.');
}

export function isWeakToken(token: string): boolean {
  return token.length < MIN_ADMIN_TOKEN_LENGTH;
}
