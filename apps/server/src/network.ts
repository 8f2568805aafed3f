import { isIP } from 'node:net';
import { createSecureContext } from 'node:tls';
import { messageOf } from '#core';
import type { Environment } from '#local';
import { badSetting, readSettingFile, wholeNumber } from './settings.js';

interface TlsFiles {
  readonly cert: string;
  readonly key: string;
}

export interface Network {
  readonly tls?: TlsFiles;
  readonly trustedProxies: string[];
  /** How long requests in progress may take to finish when the server stops. */
  readonly shutdownMs: number;
}

export function isLoopback(address: string | undefined): boolean {
  return /^(localhost|\[?::1\]?|(::ffff:)?127(\.\d+){3})$/.test(address ?? '');
}

function readTls(env: Environment): TlsFiles | undefined {
  const cert = readSettingFile(env, 'TFLEDGER_TLS_CERT_FILE');
  const key = readSettingFile(env, 'TFLEDGER_TLS_KEY_FILE');
  if (cert === undefined && key === undefined) return undefined;
  const remedy =
    'Set TFLEDGER_TLS_CERT_FILE to a PEM certificate chain, and TFLEDGER_TLS_KEY_FILE to its PEM key without a passphrase.';
  if (!cert || !key) throw badSetting(`TLS has no ${cert ? 'key' : 'certificate'}.`, remedy);
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw badSetting(`The TLS certificate and key cannot be used: ${messageOf(error)}.`, remedy);
  }
  return { cert, key };
}

function isAddressRange(text: string): boolean {
  const [, address = '', bits = '1'] = /^([^/]+)(?:\/([1-9]\d*))?$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

/** The proxies whose X-Forwarded-For is believed. Anyone else could name any address in it. */
function readTrustedProxies(env: Environment): string[] {
  const proxies = env.TFLEDGER_TRUSTED_PROXIES?.split(/[\s,]+/).filter(Boolean) ?? [];
  const bad = proxies.find((proxy) => !isAddressRange(proxy));
  if (bad === undefined) return proxies;
  throw badSetting(
    `TFLEDGER_TRUSTED_PROXIES holds "${bad}".`,
    'List addresses or ranges, such as 10.0.0.5,10.1.0.0/16.',
  );
}

export function readNetwork(env: Environment): Network {
  return {
    tls: readTls(env),
    trustedProxies: readTrustedProxies(env),
    // Within the 30 seconds that Kubernetes allows by default.
    shutdownMs: wholeNumber(env, 'TFLEDGER_SHUTDOWN_SECONDS', 25, 3600) * 1000,
  };
}
