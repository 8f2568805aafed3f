import { createConnection } from 'node:net';
import type { Socket } from 'node:net';
import type { Protocol } from '#terraform';
import type { KeyPair } from './self-signed.js';

/** What a provider says in its first line. */
export interface Handshake {
  readonly protocol: Protocol;
  readonly address: { readonly path: string } | { readonly host: string; readonly port: number };
  /** In DER. A provider that names one speaks TLS. */
  readonly certificate: Buffer | undefined;
}

/** What the engine tells every provider. */
export const HANDSHAKE_ENV = {
  TF_PLUGIN_MAGIC_COOKIE: 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2',
  PLUGIN_PROTOCOL_VERSIONS: '5,6',
  PLUGIN_MIN_PORT: '10000',
  PLUGIN_MAX_PORT: '25000',
};

const HANDSHAKE = /^1\|([56])\|(unix|tcp)\|([^|]+)\|grpc(?:$|\|([^|]*))/;
const HOST_AND_PORT = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/;
const MAX_PORT = 65_535;
/** Old plugins put other short texts in the certificate's place. */
const MIN_CERTIFICATE_LENGTH = 51;

function tcpAddress(text: string): Handshake['address'] | undefined {
  const [, bracketed, host, port] = HOST_AND_PORT.exec(text) ?? [];
  return Number(port) <= MAX_PORT
    ? { host: bracketed || host || 'localhost', port: Number(port) }
    : undefined;
}

/** Undefined for a line that the engine would refuse too. */
export function parseHandshake(line: string): Handshake | undefined {
  const [, protocol, network, place = '', extra = ''] = HANDSHAKE.exec(line.trim()) ?? [];
  const address = network === 'unix' ? { path: place } : tcpAddress(place);
  const certificate = extra.length >= MIN_CERTIFICATE_LENGTH ? Buffer.from(extra, 'base64') : undefined;
  return address && { protocol: protocol === '5' ? 5 : 6, address, certificate };
}

/** Whether only this user can reach the provider, though it asks for no certificate. */
export function isPlainUnixSocket(handshake: Handshake | undefined): boolean {
  return handshake !== undefined && 'path' in handshake.address && !handshake.certificate;
}

export function connectTo({ address, certificate }: Handshake, client: KeyPair | undefined): Socket {
  if (!certificate) return createConnection({ ...address, noDelay: true });
  const ca = `-----BEGIN CERTIFICATE-----\n${certificate.toString('base64')}\n-----END CERTIFICATE-----\n`;
  return process
    .getBuiltinModule('node:tls')
    .connect({ ...address, ...client, ca, servername: 'localhost', ALPNProtocols: ['h2'] })
    .setNoDelay();
}
