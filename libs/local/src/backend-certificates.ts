import { LedgerError, messageOf } from '#core';
import type { Environment } from './directories.js';

/** In PEM, as options of a TLS connection. */
export interface Certificates {
  readonly ca?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
  readonly allowPartialTrustChain?: boolean;
}

const CA = 'TF_HTTP_CLIENT_CA_CERTIFICATE_PEM';
const CERTIFICATE = 'TF_HTTP_CLIENT_CERTIFICATE_PEM';
const KEY = 'TF_HTTP_CLIENT_PRIVATE_KEY_PEM';

function check(subject: string, load: () => unknown): void {
  try {
    load();
  } catch (cause) {
    throw new LedgerError('invalid', 'bad_certificate', `${subject} cannot be used: ${messageOf(cause)}.`, {
      remedy: 'Give the text of each PEM file, not its path. A certificate and its key must be set together.',
    });
  }
}

/** What the engine's http backend trusts and presents. Like the engine, it trusts an intermediate authority too. */
export function backendCertificates(env: Environment): Certificates {
  const [ca, cert, key] = [CA, CERTIFICATE, KEY].map((name) => env[name] || undefined);
  if (!ca && !cert && !key) return {};
  const { X509Certificate, createPrivateKey } = process.getBuiltinModule('node:crypto');
  if (ca) check(CA, () => new X509Certificate(ca));
  if (cert || key) {
    check(`${CERTIFICATE} and ${KEY}`, () => {
      if (!cert || !key) throw new Error('only one is set');
      if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)))
        throw new Error('they are no pair');
    });
  }
  return { ca, cert, key, allowPartialTrustChain: ca !== undefined };
}
