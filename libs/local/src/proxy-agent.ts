import type { Agent } from 'node:http';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';
import { getOrAdd } from '#core';
import type { Certificates } from './backend-certificates.js';

/** For a connection to be made, and for an idle one to be kept. */
const TIMEOUT_MS = 10_000;

const agents = new Map<string, Agent>();

function newAgent(proxy: URL, isSecure: boolean, certificates: Certificates): Agent {
  // As in the engine, it is the proxy that resolves names.
  if (proxy.protocol.startsWith('socks')) return new SocksProxyAgent(proxy.href.replace(/^\w+/, 'socks5h'));
  const options = { ...certificates, keepAlive: true, timeout: TIMEOUT_MS };
  return isSecure ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}

/** The same one each time, so that a run's many requests share their connections. */
export function proxyAgent(proxy: URL, isSecure: boolean, certificates: Certificates): Agent {
  const key = JSON.stringify([proxy, isSecure, certificates]);
  return getOrAdd(agents, key, () => newAgent(proxy, isSecure, certificates));
}
