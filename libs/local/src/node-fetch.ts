import type { Agent, ClientRequest, IncomingMessage } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import type { Fetch, FetchRequest, FetchResponse } from '#client';
import { LedgerError, messageOf } from '#core';
import { backendCertificates, type Certificates } from './backend-certificates.js';
import { proxyFor } from './proxy-for.js';

const PROXY_WANTS_PASSWORD = 407;
const CONNECT_TIMEOUT_MS = 10_000;

/** Long enough for `rebuild`, `verify` and `restore`, which say nothing until they are done. */
const SILENCE_TIMEOUT_MS = 60 * 60_000;

function responseOf(message: IncomingMessage): FetchResponse {
  const status = message.statusCode ?? 0;
  const content: Readable =
    message.headers['content-encoding'] === 'gzip'
      ? // Whoever reads the content gets the error.
        pipeline(message, process.getBuiltinModule('node:zlib').createGunzip(), () => undefined)
      : message;
  const consumers = process.getBuiltinModule('node:stream/consumers');
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name) => message.headers[name.toLowerCase()]?.toString() ?? null },
    text: () => consumers.text(content),
    arrayBuffer: () => consumers.arrayBuffer(content),
    get body() {
      return Readable.toWeb(content) as Response['body'];
    },
  };
}

/** Tells the proxy's failures from the server's, which would send the user to the wrong machine. */
function onProxyFailure(
  sent: ClientRequest,
  proxy: URL,
  { host }: URL,
  fail: (error: LedgerError) => void,
): void {
  const report = (reason: string): void =>
    fail(
      new LedgerError(
        'unavailable',
        'proxy_failed',
        `The proxy at ${proxy.host} gave no way to ${host}: ${reason}.`,
        {
          remedy: 'Check HTTPS_PROXY and HTTP_PROXY, or add the host to NO_PROXY.',
        },
      ),
    );
  const beforeConnection = (error: Error): void => report(messageOf(error));
  sent.on('error', beforeConnection).on('socket', () => sent.off('error', beforeConnection));
  sent.on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
    if (statusCode !== 200) report(`it answered ${statusCode}`);
  });
  sent.on('response', (message) => {
    if (message.statusCode === PROXY_WANTS_PASSWORD) report(`it answered ${message.resume().statusCode}`);
  });
}

async function send(
  url: URL,
  { body, headers, ...options }: FetchRequest,
  loadCertificates: () => Certificates,
): Promise<FetchResponse> {
  const isSecure = url.protocol === 'https:';
  const { request } = isSecure
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  const proxy = proxyFor(url, process.env);
  const certificates = isSecure || proxy?.protocol === 'https:' ? loadCertificates() : {};
  const agent = proxy && (await import('./proxy-agent.js')).proxyAgent(proxy, isSecure, certificates);
  const length = body !== undefined && { 'content-length': Buffer.byteLength(body) };
  return new Promise((resolve, reject) => {
    const sent = request(url, {
      ...options,
      ...certificates,
      agent,
      headers: { 'accept-encoding': 'gzip', ...length, ...headers },
      timeout: CONNECT_TIMEOUT_MS,
    });
    if (proxy) onProxyFailure(sent, proxy, url, reject);
    // This takes over from the first timeout once the connection is made.
    sent.setTimeout(SILENCE_TIMEOUT_MS, () => sent.destroy(new Error('The server is silent')));
    sent.on('response', (message) => resolve(responseOf(message)));
    sent.on('error', reject).end(body);
  });
}

/**
 * What the client needs of `fetch`, reaching the ledger as the engine does. It is on Node's own HTTP client: the
 * built-in `fetch` takes longer to start than all the rest of a command, and gives up on any answer that takes
 * five minutes.
 */
export const nodeFetch: Fetch = async (url, request) =>
  send(new URL(url), request, () => backendCertificates(process.env));

/** For a library that makes its own requests. Undefined where no proxy is on the way. */
export async function thirdPartyAgent(url: URL): Promise<Agent | undefined> {
  const proxy = proxyFor(url, process.env);
  return proxy && (await import('./proxy-agent.js')).proxyAgent(proxy, url.protocol === 'https:', {});
}

/** For any other service: through the same proxy, but without the certificates that are meant for the ledger. */
export const thirdPartyFetch: Fetch = async (url, request) => send(new URL(url), request, () => ({}));
