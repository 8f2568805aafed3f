import { LedgerError } from '#core';
import type { Environment } from './directories.js';

// Importing these would load their lazy parts at the start of every command.
const net = process.getBuiltinModule('node:net');
const { domainToASCII } = process.getBuiltinModule('node:url');
const { isIP } = net;

const ALWAYS_DIRECT = ['127.0.0.0/8', '::1'];
const WITH_PORT = /^(?:\[(.+)\]|([^:]*)):(\d*)$/;
const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;

function isWithin(host: string, network: string, prefix?: string): boolean {
  const family = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 4 ? 'ipv4' : 'ipv6');
  const width = isIP(network) === 4 ? 32 : 128;
  const bits = prefix === undefined ? width : Number(/^\d+$/.exec(prefix)?.[0]);
  if (!isIP(host) || !(bits <= width)) return false;
  const addresses = new net.BlockList();
  addresses.addSubnet(network, bits, family(network));
  return addresses.check(host, family(host));
}

/** Whether one entry of NO_PROXY covers a host. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, bracketed, bare, onlyPort] = WITH_PORT.exec(entry) ?? [];
  if (onlyPort && onlyPort !== port) return false;
  const name = bracketed ?? bare ?? entry;
  const [network = '', prefix] = name.split('/');
  if (isIP(network)) return isWithin(host, network, prefix);
  const domain = domainToASCII(name.replace(/^\*?\./, ''));
  if (domain === '' || prefix !== undefined || isIP(host)) return false;
  return host.endsWith(`.${domain}`) || (host === domain && !/^\*?\./.test(name));
}

/** The proxy that the engine would use, by Go's rules. Node's libraries differ on loopback, networks and subdomains. */
export function proxyFor(url: URL, env: Environment): URL | undefined {
  const isSecure = url.protocol === 'https:';
  const variable = isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const given = env[variable] || env[variable.toLowerCase()];
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (!given || host === 'localhost') return undefined;
  const port = url.port || (isSecure ? '443' : '80');
  const direct = [...ALWAYS_DIRECT, ...(env.NO_PROXY || env.no_proxy || '').split(',')];
  if (direct.some((entry) => covers(entry.trim(), host, port))) return undefined;

  const proxy = URL.parse(SCHEME.test(given) ? given : `http://${given}`);
  if (proxy && /^(https?|socks5h?):$/.test(proxy.protocol)) return proxy;
  // The value is not quoted: it may hold a password.
  throw new LedgerError(
    'invalid',
    'bad_proxy',
    `${variable} is not the URL of an http, https or socks5 proxy.`,
    {
      remedy: 'Write it as http://HOST:PORT, with any special character of a password percent-encoded.',
    },
  );
}
