import { LedgerError, type ErrorKind } from '#core';
import type { Problem } from '../common.js';
import type { FetchResponse } from './fetch.js';

const KINDS: Readonly<Record<number, ErrorKind>> = {
  400: 'invalid',
  401: 'unauthenticated',
  403: 'forbidden',
  404: 'not-found',
  409: 'conflict',
  413: 'too-large',
  429: 'rate-limited',
  502: 'unavailable',
  503: 'unavailable',
  504: 'unavailable',
};

function kindOf(status: number): ErrorKind {
  return KINDS[status] ?? 'internal';
}

export function unexpected({ status }: FetchResponse, origin: string): LedgerError {
  const message = `${origin} answered ${status}, not as tfledger does.`;
  return new LedgerError(kindOf(status), 'unexpected_response', message, {
    remedy: 'Check TFLEDGER_URL, and any proxy on the way.',
  });
}

export async function errorOf(response: FetchResponse, origin: string): Promise<LedgerError> {
  // A body that is left unread holds its connection, and with it the process, open.
  const text = await response.text();
  if (!response.headers.get('content-type')?.startsWith('application/problem+json'))
    return unexpected(response, origin);
  const { code, detail, remedy } = JSON.parse(text) as Problem;
  return new LedgerError(kindOf(response.status), code, detail, { remedy });
}

function remedyFor(code: string): string {
  if (/ALERT_.*(CERTIFICATE|UNKNOWN_CA)/.test(code))
    return `It wants a client certificate that it trusts (${code}). Set TF_HTTP_CLIENT_CERTIFICATE_PEM and TF_HTTP_CLIENT_PRIVATE_KEY_PEM.`;
  if (/CERT|UNABLE_TO_VERIFY/.test(code))
    return `Its certificate is refused (${code}). For a private authority, set NODE_EXTRA_CA_CERTS to its PEM file or, for the CLI and the engine's http backend alike, TF_HTTP_CLIENT_CA_CERTIFICATE_PEM to that file's text.`;
  if (/EPROTO|WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code))
    return 'The TLS handshake failed. If the server has no certificate, begin TFLEDGER_URL with http://.';
  return 'Check that it is running, and that TFLEDGER_URL is right.';
}

export function unreachable(url: string, cause: unknown): LedgerError {
  // fetch wraps the socket's error; Node's own client does not.
  const { code = '' } = ((cause as Error).cause ?? cause) as { code?: string };
  const remedy = remedyFor(code);
  return new LedgerError('unavailable', 'server_unreachable', `The server at ${url} cannot be reached.`, {
    remedy,
    cause,
  });
}
